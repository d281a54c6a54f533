;; Adds one to a counter in its store as it starts. `count` gives the number that it got.
(component
  (import "wasi:keyvalue/store@0.2.0-draft" (instance $store
    (export "bucket" (type $bucket (sub resource)))
    (type $cases (variant (case "no-such-store") (case "access-denied") (case "other" string)))
    (export "error" (type $error (eq $cases)))
    (export "open" (func (param "identifier" string) (result (result (own $bucket) (error $error)))))))
  (alias export $store "bucket" (type $store-bucket))
  (alias export $store "error" (type $store-error))
  (import "wasi:keyvalue/atomics@0.2.0-draft" (instance $atomics
    (export "bucket" (type $bucket (eq $store-bucket)))
    (export "error" (type $error (eq $store-error)))
    (export "increment" (func (param "bucket" (borrow $bucket)) (param "key" string) (param "delta" u64)
      (result (result u64 (error $error)))))))

  (core module $heap
    (memory (export "memory") 1)
    (func (export "realloc") (param i32 i32 i32 i32) (result i32) (i32.const 4096)))
  (core instance $heap (instantiate $heap))
  (core func $open (canon lower (func $store "open")
    (memory (core memory $heap "memory")) (realloc (core func $heap "realloc"))))
  (core func $increment (canon lower (func $atomics "increment")
    (memory (core memory $heap "memory")) (realloc (core func $heap "realloc"))))

  (core module $main
    (import "heap" "memory" (memory 1))
    (import "store" "open" (func $open (param i32 i32 i32)))
    (import "store" "increment" (func $increment (param i32 i32 i32 i64 i32)))
    (data (i32.const 64) "default")
    (func $start
      (call $open (i32.const 64) (i32.const 7) (i32.const 0))
      (call $increment (i32.load (i32.const 4)) (i32.const 64) (i32.const 7) (i64.const 1) (i32.const 16)))
    (start $start)
    (func (export "count") (result i32) (i32.load (i32.const 24))))
  (core instance $main (instantiate $main
    (with "heap" (instance $heap))
    (with "store" (instance (export "open" (func $open)) (export "increment" (func $increment))))))
  (func (export "count") (result u32) (canon lift (core func $main "count"))))
