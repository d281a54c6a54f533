;; Asks for its folders as it starts, as some C libraries do. `folders` says how many it got, the empty root included.
(component
  (import "wasi:filesystem/types@0.2.0" (instance $types (export "descriptor" (type (sub resource)))))
  (alias export $types "descriptor" (type $descriptor))
  (import "wasi:filesystem/preopens@0.2.0" (instance $preopens
    (export "descriptor" (type $folder (eq $descriptor)))
    (export "get-directories" (func (result (list (tuple (own $folder) string)))))))

  (core module $heap
    (memory (export "memory") 1)
    (global $top (mut i32) (i32.const 0))
    (func (export "realloc") (param i32 i32 i32 i32) (result i32)
      (global.set $top (i32.add (global.get $top) (i32.const 4096)))
      (global.get $top)))
  (core instance $heap (instantiate $heap))
  (core func $get (canon lower (func $preopens "get-directories")
    (memory (core memory $heap "memory")) (realloc (core func $heap "realloc"))))

  (core module $main
    (import "heap" "memory" (memory 1))
    (import "wasi" "get" (func $get (param i32)))
    (func $start (call $get (i32.const 0)))
    (start $start)
    (func (export "folders") (result i32) (i32.load (i32.const 4))))
  (core instance $main (instantiate $main
    (with "heap" (instance $heap))
    (with "wasi" (instance (export "get" (func $get))))))
  (func (export "folders") (result u32) (canon lift (core func $main "folders"))))
