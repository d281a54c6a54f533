;; A preview 1 command. It prints its arguments, each ending in NUL, then its input,
;; and exits with the number of arguments after its own name.
(module
  (import "wasi_snapshot_preview1" "args_sizes_get" (func $args_sizes (param i32 i32) (result i32)))
  (import "wasi_snapshot_preview1" "args_get" (func $args (param i32 i32) (result i32)))
  (import "wasi_snapshot_preview1" "fd_read" (func $read (param i32 i32 i32 i32) (result i32)))
  (import "wasi_snapshot_preview1" "fd_write" (func $write (param i32 i32 i32 i32) (result i32)))
  (import "wasi_snapshot_preview1" "proc_exit" (func $exit (param i32)))
  ;; 0: the buffer's address; 4: its length; 8: bytes written; 12: the argument count; 16: argument addresses.
  (memory (export "memory") 1)
  (data (i32.const 0) "\00\04\00\00")

  (func (export "_start")
    (drop (call $args_sizes (i32.const 12) (i32.const 4)))
    (drop (call $args (i32.const 16) (i32.const 1024)))
    (loop $copy
      (drop (call $write (i32.const 1) (i32.const 0) (i32.const 1) (i32.const 8)))
      (i32.store (i32.const 4) (i32.const 4096))
      (if (call $read (i32.const 0) (i32.const 0) (i32.const 1) (i32.const 4)) (then unreachable))
      (br_if $copy (i32.load (i32.const 4))))
    (call $exit (i32.sub (i32.load (i32.const 12)) (i32.const 1)))))
