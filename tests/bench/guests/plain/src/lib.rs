//! Plain exported functions, which is what Wassette serves. The driver overwrites `zzz`.

wit_bindgen::generate!({
    inline: "package bench:plain; world plain {
        export zzz-echo: func(text: string) -> string;
        export zzz-grow: func(text: string) -> string;
    }",
});

struct Plain;
export!(Plain);

impl Guest for Plain {
    fn zzz_echo(text: String) -> String {
        text
    }

    fn zzz_grow(text: String) -> String {
        core::arch::wasm32::memory_grow::<0>(1);
        text
    }
}
