;; A tool component whose definitions and results are data that tests/it/harness/mirror.rs lays out.
;; Each `@name` comment is a place where a test may insert code.
(component
  (core module $guest
    (memory (export "memory") (;@pages;))
    (global $heap (mut i32) (i32.const (;@heap;)))
    (data (i32.const 0) "(;@data;)")
    (;@module;)

    (func $start (;@start;))
    (start $start)

    (func $realloc (export "realloc") (param i32 i32 i32) (param $size i32) (result i32)
      (;@realloc;)
      (global.get $heap)
      (global.set $heap
        (i32.and (i32.add (i32.add (global.get $heap) (local.get $size)) (i32.const 7)) (i32.const -8)))
      (if (i32.gt_u (global.get $heap) (i32.shl (memory.size) (i32.const 16)))
        (then (drop (memory.grow (i32.add (i32.shr_u (local.get $size) (i32.const 16)) (i32.const 1)))))))

    (func (export "describe") (param i32 i32) (result i32)
      (;@describe;)
      (i32.const (;@definitions;)))

    (func $equal (param $a i32) (param $b i32) (param $length i32) (result i32)
      (loop $bytes
        (if (i32.eqz (local.get $length)) (then (return (i32.const 1))))
        (local.set $length (i32.sub (local.get $length) (i32.const 1)))
        (br_if $bytes (i32.eq
          (i32.load8_u (i32.add (local.get $a) (local.get $length)))
          (i32.load8_u (i32.add (local.get $b) (local.get $length))))))
      (i32.const 0))

    ;; A route is a name's address and length, then the address of that tool's result.
    (func $route (param $name i32) (param $length i32) (result i32) (local $route i32)
      (local.set $route (i32.const (;@routes;)))
      (loop $routes
        (if (i32.eq (i32.load offset=4 (local.get $route)) (local.get $length))
          (then (if (call $equal (i32.load (local.get $route)) (local.get $name) (local.get $length))
            (then (return (i32.load offset=8 (local.get $route)))))))
        (local.set $route (i32.add (local.get $route) (i32.const 12)))
        (br $routes))
      unreachable)

    (func (export "call")
      (param $name i32) (param $name-length i32) (param $args i32) (param $args-length i32)
      (param $ctx i32) (param $ctx-length i32) (result i32)
      (local $result i32) (local $extra i32)
      ;; The three text blocks of an echo, 20 bytes each, are at address 0.
      (i32.store (i32.const 4) (local.get $args))
      (i32.store (i32.const 8) (local.get $args-length))
      (i32.store (i32.const 24) (local.get $ctx))
      (i32.store (i32.const 28) (local.get $ctx-length))
      (i32.store (i32.const 44) (local.get $name))
      (i32.store (i32.const 48) (local.get $name-length))
      (local.set $result (call $route (local.get $name) (local.get $name-length)))
      ;; The result at 60 has the arguments as its `extra`, after the 21 bytes `{"structuredContent":` at 84.
      (if (i32.eq (local.get $result) (i32.const 60))
        (then
          (i32.store (i32.const 80) (i32.add (local.get $args-length) (i32.const 22)))
          (local.set $extra (call $realloc (i32.const 0) (i32.const 0) (i32.const 1) (i32.load (i32.const 80))))
          (i32.store (i32.const 76) (local.get $extra))
          (memory.copy (local.get $extra) (i32.const 84) (i32.const 21))
          (memory.copy (i32.add (local.get $extra) (i32.const 21)) (local.get $args) (local.get $args-length))
          (i32.store8 offset=21 (i32.add (local.get $extra) (local.get $args-length)) (i32.const 0x7d))))
      (;@call;)
      (local.get $result))

    (func (export "post-return") (param i32) (;@post-return;)))

  (core instance $guest (instantiate $guest))
  (alias core export $guest "memory" (core memory $memory))
  (alias core export $guest "realloc" (core func $realloc))
  (alias core export $guest "post-return" (core func $post-return))
  (;@component;)

  (type $tool (record
    (field "name" string) (field "description" string) (field "input-schema" string) (field "extra" (option string))))
  (type $media (record (field "mime-type" string) (field "data" (list u8))))
  (type $content (variant (case "text" string) (case "image" $media) (case "audio" $media) (case "other" string)))
  (type $call-result (record (field "content" (list $content)) (field "is-error" bool) (field "extra" (option string))))

  (func $describe (param "ctx" string) (result (result (list $tool) (error string)))
    (canon lift (core func $guest "describe") (memory $memory) (realloc $realloc)))
  (func $call (param "name" string) (param "args" string) (param "ctx" string) (result $call-result)
    (canon lift (core func $guest "call") (memory $memory) (realloc $realloc) (post-return $post-return)))

  (instance $tools
    (export "tool" (type $tool))
    (export "media" (type $media))
    (export "content" (type $content))
    (export "call-result" (type $call-result))
    (export "describe" (func $describe))
    (export "call" (func $call)))
  (export "mcp-wasm:tool/tools@1.0.0" (instance $tools)))
