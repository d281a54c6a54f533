//! Serves small calls from a static arena, so that they never grow the instance's memory.
//!
//! Growing costs the host three system calls for each fresh instance, which halves its throughput. What does not
//! fit in the arena goes to the C library's allocator, and a block's address tells which of the two owns it.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::{Cell, UnsafeCell};
use std::mem::MaybeUninit;

/// Pages that are never touched cost nothing. The arena reuses little, so this also bounds what it can waste.
const ARENA_BYTES: usize = 512 * 1024;

/// All zeros, so that it takes no room in the file. The counters share a page with the first blocks.
#[repr(C)]
struct Heap {
    /// The offset of the first free byte.
    top: Cell<usize>,
    live_blocks: Cell<usize>,
    arena: UnsafeCell<MaybeUninit<[u8; ARENA_BYTES]>>,
}

impl Heap {
    const fn new() -> Self {
        Self { top: Cell::new(0), live_blocks: Cell::new(0), arena: UnsafeCell::new(MaybeUninit::uninit()) }
    }

    fn base(&self) -> *mut u8 {
        self.arena.get().cast()
    }

    fn offset_of(&self, block: *mut u8) -> Option<usize> {
        Some(block.addr().wrapping_sub(self.base().addr())).filter(|offset| *offset < ARENA_BYTES)
    }

    /// Moves the top to the end of a block, if that is inside the arena.
    fn claim(&self, offset: usize, size: usize) -> bool {
        let end = offset.checked_add(size).filter(|end| *end <= ARENA_BYTES);
        end.map(|end| self.top.set(end)).is_some()
    }
}

// SAFETY: blocks are aligned, lie below `top` and do not overlap; `top` falls only past blocks that were freed.
unsafe impl GlobalAlloc for Heap {
    #[inline(never)]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        let padding = (self.base().addr() + self.top.get()).wrapping_neg() & (layout.align() - 1);
        let offset = self.top.get() + padding;
        if !self.claim(offset, layout.size()) {
            return unsafe { System.alloc(layout) };
        }
        self.live_blocks.set(self.live_blocks.get() + 1);
        unsafe { self.base().add(offset) }
    }

    #[inline(never)]
    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        let Some(offset) = self.offset_of(block) else { return unsafe { System.dealloc(block, layout) } };
        self.live_blocks.set(self.live_blocks.get() - 1);
        if self.live_blocks.get() == 0 {
            self.top.set(0);
        } else if offset + layout.size() == self.top.get() {
            self.top.set(offset);
        }
    }

    #[inline(never)]
    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        let Some(offset) = self.offset_of(block) else { return unsafe { System.realloc(block, layout, size) } };
        let is_last = offset + layout.size() == self.top.get();
        if (is_last && self.claim(offset, size)) || size <= layout.size() {
            return block;
        }
        unsafe {
            let moved = self.alloc(Layout::from_size_align_unchecked(size, layout.align()));
            if !moved.is_null() {
                moved.copy_from_nonoverlapping(block, layout.size());
                self.dealloc(block, layout);
            }
            moved
        }
    }
}

#[cfg(target_family = "wasm")]
pub use installed::{with_libc, without_libc};

#[cfg(target_family = "wasm")]
mod installed {
    use std::alloc::{GlobalAlloc, Layout, System};
    use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

    // SAFETY: a component has one thread.
    unsafe impl Sync for super::Heap {}

    #[global_allocator]
    static HEAP: super::Heap = super::Heap::new();
    static LIBC_MAY_FREE: AtomicBool = AtomicBool::new(false);

    /// Runs code that may call the C library, which is any of the author's.
    pub fn with_libc<T>(action: impl FnOnce() -> T) -> T {
        run(true, action)
    }

    /// Runs imports whose results only Rust will free.
    pub fn without_libc<T>(imports: impl FnOnce() -> T) -> T {
        run(false, imports)
    }

    fn run<T>(libc_may_free: bool, action: impl FnOnce() -> T) -> T {
        let before = LIBC_MAY_FREE.swap(libc_may_free, Relaxed);
        let result = action();
        LIBC_MAY_FREE.store(before, Relaxed);
        result
    }

    /// How the host gets room for what it passes in; replaces the standard library's weak definition.
    ///
    /// An export's arguments are freed by Rust, so they may use the arena. The result of an import may be freed by
    /// the C library, so it has to come from there.
    #[unsafe(no_mangle)]
    unsafe extern "C" fn cabi_realloc(old: *mut u8, old_size: usize, align: usize, size: usize) -> *mut u8 {
        // SAFETY: the canonical ABI passes a valid alignment, and as `old` only a block from this function.
        let block = unsafe {
            match (old_size, size) {
                (0, 0) => return std::ptr::without_provenance_mut(align),
                (0, _) if LIBC_MAY_FREE.load(Relaxed) => System.alloc(Layout::from_size_align_unchecked(size, align)),
                (0, _) => HEAP.alloc(Layout::from_size_align_unchecked(size, align)),
                _ => HEAP.realloc(old, Layout::from_size_align_unchecked(old_size, align), size),
            }
        };
        if block.is_null() {
            std::process::abort();
        }
        block
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn blocks_keep_their_bytes_through_any_order_of_use_and_the_arena_empties() {
        let heap = Box::new(Heap::new());
        let mut random = fastrand::Rng::with_seed(1);
        let mut blocks: Vec<(*mut u8, Layout, u8)> = Vec::new();
        let mut spilled = 0;
        for step in 0..4000 {
            let longest = 1 << random.u32(1..18);
            let (size, mark) = (random.usize(1..longest), random.u8(..));
            // SAFETY: each block is used with the layout that it was last given, and freed once.
            unsafe {
                let (block, layout) = if step < 3000 && (blocks.is_empty() || random.u8(..5) < 2) {
                    let layout = Layout::from_size_align(size, 1 << random.u32(..7)).unwrap();
                    (heap.alloc(layout), layout)
                } else if let Some(index) = random.choice(0..blocks.len()) {
                    let (old, layout, old_mark) = blocks.swap_remove(index);
                    assert!(std::slice::from_raw_parts(old, layout.size()) == vec![old_mark; layout.size()]);
                    if step >= 3000 || random.bool() {
                        heap.dealloc(old, layout);
                        continue;
                    }
                    let (block, kept) = (heap.realloc(old, layout, size), size.min(layout.size()));
                    assert!(std::slice::from_raw_parts(block, kept) == vec![old_mark; kept]);
                    (block, Layout::from_size_align(size, layout.align()).unwrap())
                } else {
                    break;
                };
                assert_eq!(block.addr() % layout.align(), 0);
                spilled += usize::from(heap.offset_of(block).is_none());
                block.write_bytes(mark, size);
                blocks.push((block, layout, mark));
            }
        }
        assert!((1..2000).contains(&spilled), "both allocators should have been used: {spilled}");
        assert_eq!((blocks.len(), heap.top.get()), (0, 0));
    }
}
