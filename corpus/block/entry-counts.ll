; Written by hand: entry counts for the functions of demo17.csv.
define internal i32 @classify(i32 %x) !prof !0 {
  ret i32 %x
}
define void @"never"() section "!prof !9" !prof !1 {
  ret void
}
define i32 @main() !dbg !7 !prof !2 {
  ret i32 0
}
!0 = !{!"function_entry_count", i64 560}
!1 = !{!"function_entry_count", i64 -1}
!2 = !{!"function_entry_count", i64 1, i64 1234567}
