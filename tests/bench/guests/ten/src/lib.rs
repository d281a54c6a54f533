//! Ten tools. The driver makes distinct components by overwriting `zzz`.

use mcp_wasm_sdk::prelude::*;

macro_rules! echoes {
    ($($function:ident $name:literal)*) => {$(
        /// Return the text, as one of many tools that a search must tell apart.
        #[tool(name = $name)]
        fn $function(text: String) -> String {
            text
        }
    )*};
}

echoes! {
    echo "zzz-echo" read "zzz-read" write "zzz-write" list "zzz-list" find "zzz-find"
    send "zzz-send" sort "zzz-sort" draw "zzz-draw" sum "zzz-sum" plan "zzz-plan"
}
