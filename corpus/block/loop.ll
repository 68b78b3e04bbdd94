; A module in the syntax of LLVM 3, for the llvmprof files beside it.
@table = global [2 x i32] [i32 1, i32 2]

declare void @external(i32)

define internal i32 @"pick one"(i32 %x) nounwind {
  switch i32 %x, label %3 [
    i32 0, label %1
    i32 1, label %2
  ]

; <label>:1                                       ; preds = %0
  ret i32 10

; <label>:2                                       ; preds = %0
  br label %3

; <label>:3                                       ; preds = %2, %0
  ret i32 %x
}

define i32 @main() {
entry:
  br label %loop

loop:                                             ; preds = %loop, %entry
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %label = call i32 @"pick one"(i32 %i)
  %next = add i32 %i, 1
  %more = icmp slt i32 %next, 10
  br i1 %more, label %loop, label %done

done:                                             ; preds = %loop
  ret i32 0
}
