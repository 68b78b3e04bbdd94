; *** IR Dump After PGOInstrumentationGen on [module] ***
; ModuleID = 'app.c'
source_filename = "app.c"
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-pc-linux-gnu"

$__llvm_profile_raw_version = comdat any

@sink = dso_local global i32 0, align 4
@hooks = dso_local local_unnamed_addr global [2 x ptr] [ptr @usual, ptr @rare], align 16
@to = dso_local local_unnamed_addr global [8 x i8] zeroinitializer, align 1
@from = dso_local local_unnamed_addr global [8 x i8] zeroinitializer, align 1
@__llvm_profile_raw_version = hidden constant i64 72057594037927946, comdat
@__profn_note = private constant [4 x i8] c"note"
@__profn_app.c_usual = private constant [11 x i8] c"app.c;usual"
@__profn_app.c_rare = private constant [10 x i8] c"app.c;rare"
@__profn_main = private constant [4 x i8] c"main"
@__profn_app.c_classify = private constant [14 x i8] c"app.c;classify"

; Function Attrs: noinline nounwind uwtable
define dso_local void @note(i32 noundef %0) local_unnamed_addr #0 !dbg !13 {
  call void @llvm.instrprof.increment(ptr @__profn_note, i64 742261418966908927, i32 1, i32 0), !dbg !16
  store volatile i32 %0, ptr @sink, align 4, !dbg !16, !tbaa !9
  ret void, !dbg !17
}

; Function Attrs: nounwind uwtable
define internal i32 @usual(i32 noundef %0) #1 !dbg !18 {
  call void @llvm.instrprof.increment(ptr @__profn_app.c_usual, i64 784007056844089447, i32 2, i32 0), !dbg !19
  %2 = icmp sgt i32 %0, 40, !dbg !19
  br i1 %2, label %5, label %3, !dbg !20

3:                                                ; preds = %1
  call void @llvm.instrprof.increment(ptr @__profn_app.c_usual, i64 784007056844089447, i32 2, i32 1), !dbg !21
  %4 = load volatile i32, ptr @sink, align 4, !dbg !21, !tbaa !9
  br label %5, !dbg !22

5:                                                ; preds = %1, %3
  %6 = phi i32 [ %4, %3 ], [ %0, %1 ], !dbg !23
  ret i32 %6, !dbg !24
}

; Function Attrs: nounwind uwtable
define internal range(i32 -2147483648, 2147483647) i32 @rare(i32 noundef %0) #1 !dbg !25 {
  call void @llvm.instrprof.increment(ptr @__profn_app.c_rare, i64 742261418966908927, i32 1, i32 0), !dbg !26
  %2 = add nsw i32 %0, -1, !dbg !26
  ret i32 %2, !dbg !27
}

; Function Attrs: nounwind uwtable
define dso_local i32 @main() local_unnamed_addr #1 !dbg !28 {
  call void @llvm.instrprof.increment(ptr @__profn_main, i64 146835646621254984, i32 2, i32 1), !dbg !29
  br label %1, !dbg !29

1:                                                ; preds = %5, %0
  %2 = phi i32 [ 0, %0 ], [ %6, %5 ], !dbg !30
  %3 = icmp samesign ult i32 %2, 100, !dbg !31
  br i1 %3, label %5, label %4, !dbg !32

4:                                                ; preds = %1
  ret i32 0, !dbg !33

5:                                                ; preds = %1
  call void @llvm.instrprof.increment(ptr @__profn_main, i64 146835646621254984, i32 2, i32 0), !dbg !34
  call fastcc void @classify(i32 noundef %2), !dbg !34
  %6 = add nuw nsw i32 %2, 1, !dbg !35
  br label %1, !dbg !36, !llvm.loop !37
}

; Function Attrs: noinline nounwind uwtable
define internal fastcc void @classify(i32 noundef range(i32 -2147483648, 100) %0) unnamed_addr #0 !dbg !40 {
  %2 = srem i32 %0, 5, !dbg !41
  switch i32 %2, label %13 [
    i32 0, label %4
    i32 1, label %3
    i32 3, label %5
  ], !dbg !42

3:                                                ; preds = %1
  call void @llvm.instrprof.increment(ptr @__profn_app.c_classify, i64 968120388925781404, i32 4, i32 0), !dbg !42
  br label %5, !dbg !42

4:                                                ; preds = %1
  call void @llvm.instrprof.increment(ptr @__profn_app.c_classify, i64 968120388925781404, i32 4, i32 2), !dbg !43
  call void @note(i32 noundef 10), !dbg !43
  br label %17, !dbg !44

5:                                                ; preds = %3, %1
  call void @llvm.instrprof.increment(ptr @__profn_app.c_classify, i64 968120388925781404, i32 4, i32 1), !dbg !45
  %6 = srem i32 %0, 10, !dbg !45
  %7 = icmp eq i32 %6, 1, !dbg !46
  %8 = zext i1 %7 to i64, !dbg !47
  %9 = getelementptr inbounds nuw ptr, ptr @hooks, i64 %8, !dbg !47
  %10 = load ptr, ptr %9, align 8, !dbg !47, !tbaa !48
  %11 = ptrtoint ptr %10 to i64, !dbg !50
  call void @llvm.instrprof.value.profile(ptr @__profn_app.c_classify, i64 968120388925781404, i64 %11, i32 0, i32 0), !dbg !50
  %12 = call i32 %10(i32 noundef %0) #3, !dbg !50
  store volatile i32 %12, ptr @sink, align 4, !dbg !51, !tbaa !9
  br label %17, !dbg !52

13:                                               ; preds = %1
  call void @llvm.instrprof.increment(ptr @__profn_app.c_classify, i64 968120388925781404, i32 4, i32 3), !dbg !53
  %14 = srem i32 %0, 4, !dbg !53
  %15 = add nsw i32 %14, 1, !dbg !54
  %16 = sext i32 %15 to i64, !dbg !55
  call void @llvm.instrprof.value.profile(ptr @__profn_app.c_classify, i64 968120388925781404, i64 %16, i32 1, i32 0), !dbg !56
  call void @llvm.memcpy.p0.p0.i64(ptr nonnull align 1 @to, ptr nonnull align 1 @from, i64 %16, i1 false), !dbg !56
  br label %17, !dbg !57

17:                                               ; preds = %13, %5, %4
  ret void, !dbg !58
}

; Function Attrs: mustprogress nocallback nofree nounwind willreturn memory(argmem: readwrite)
declare void @llvm.memcpy.p0.p0.i64(ptr noalias writeonly captures(none), ptr noalias readonly captures(none), i64, i1 immarg) #2

; Function Attrs: nounwind
declare void @llvm.instrprof.increment(ptr, i64, i32, i32) #3

; Function Attrs: nounwind
declare void @llvm.instrprof.value.profile(ptr, i64, i64, i32, i32) #3

attributes #0 = { noinline nounwind uwtable "min-legal-vector-width"="0" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #1 = { nounwind uwtable "min-legal-vector-width"="0" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #2 = { mustprogress nocallback nofree nounwind willreturn memory(argmem: readwrite) }
attributes #3 = { nounwind }

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2, !3, !4, !5, !6, !7}
!llvm.ident = !{!8}
!llvm.errno.tbaa = !{!9}

!0 = distinct !DICompileUnit(language: DW_LANG_C11, file: !1, producer: "Debian clang version 22.1.8 (1~deb12u1)", isOptimized: true, runtimeVersion: 0, emissionKind: LineTablesOnly, splitDebugInlining: false, nameTableKind: None)
!1 = !DIFile(filename: "app.c", directory: ".", checksumkind: CSK_MD5, checksum: "fde198faec45613a63370e03bfc7ba06")
!2 = !{i32 7, !"Dwarf Version", i32 5}
!3 = !{i32 2, !"Debug Info Version", i32 3}
!4 = !{i32 1, !"wchar_size", i32 4}
!5 = !{i32 8, !"PIC Level", i32 2}
!6 = !{i32 7, !"PIE Level", i32 2}
!7 = !{i32 7, !"uwtable", i32 2}
!8 = !{!"Debian clang version 22.1.8 (1~deb12u1)"}
!9 = !{!10, !10, i64 0}
!10 = !{!"int", !11, i64 0}
!11 = !{!"omnipotent char", !12, i64 0}
!12 = !{!"Simple C/C++ TBAA"}
!13 = distinct !DISubprogram(name: "note", scope: !1, file: !1, line: 4, type: !14, scopeLine: 4, flags: DIFlagPrototyped | DIFlagAllCallsDescribed, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !0, keyInstructions: true)
!14 = !DISubroutineType(types: !15)
!15 = !{}
!16 = !DILocation(line: 4, column: 51, scope: !13, atomGroup: 1, atomRank: 1)
!17 = !DILocation(line: 4, column: 56, scope: !13, atomGroup: 2, atomRank: 1)
!18 = distinct !DISubprogram(name: "usual", scope: !1, file: !1, line: 5, type: !14, scopeLine: 5, flags: DIFlagPrototyped | DIFlagAllCallsDescribed, spFlags: DISPFlagLocalToUnit | DISPFlagDefinition | DISPFlagOptimized, unit: !0, keyInstructions: true)
!19 = !DILocation(line: 5, column: 36, scope: !18, atomGroup: 2, atomRank: 2)
!20 = !DILocation(line: 5, column: 34, scope: !18, atomGroup: 2, atomRank: 1)
!21 = !DILocation(line: 5, column: 47, scope: !18)
!22 = !DILocation(line: 5, column: 34, scope: !18)
!23 = !DILocation(line: 5, column: 34, scope: !18, atomGroup: 1, atomRank: 2)
!24 = !DILocation(line: 5, column: 27, scope: !18, atomGroup: 1, atomRank: 1)
!25 = distinct !DISubprogram(name: "rare", scope: !1, file: !1, line: 6, type: !14, scopeLine: 6, flags: DIFlagPrototyped | DIFlagAllCallsDescribed, spFlags: DISPFlagLocalToUnit | DISPFlagDefinition | DISPFlagOptimized, unit: !0, keyInstructions: true)
!26 = !DILocation(line: 6, column: 35, scope: !25, atomGroup: 1, atomRank: 2)
!27 = !DILocation(line: 6, column: 26, scope: !25, atomGroup: 1, atomRank: 1)
!28 = distinct !DISubprogram(name: "main", scope: !1, file: !1, line: 18, type: !14, scopeLine: 18, flags: DIFlagPrototyped | DIFlagAllCallsDescribed, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !0, keyInstructions: true)
!29 = !DILocation(line: 19, column: 10, scope: !28)
!30 = !DILocation(line: 19, scope: !28, atomGroup: 1, atomRank: 1)
!31 = !DILocation(line: 19, column: 23, scope: !28, atomGroup: 2, atomRank: 1)
!32 = !DILocation(line: 19, column: 5, scope: !28, atomGroup: 3, atomRank: 1)
!33 = !DILocation(line: 21, column: 5, scope: !28, atomGroup: 6, atomRank: 1)
!34 = !DILocation(line: 20, column: 9, scope: !28)
!35 = !DILocation(line: 19, column: 31, scope: !28, atomGroup: 4, atomRank: 2)
!36 = !DILocation(line: 19, column: 5, scope: !28)
!37 = distinct !{!37, !36, !38, !39}
!38 = !DILocation(line: 20, column: 19, scope: !28)
!39 = !{!"llvm.loop.mustprogress"}
!40 = distinct !DISubprogram(name: "classify", scope: !1, file: !1, line: 9, type: !14, scopeLine: 9, flags: DIFlagPrototyped | DIFlagAllCallsDescribed, spFlags: DISPFlagLocalToUnit | DISPFlagDefinition | DISPFlagOptimized, unit: !0, keyInstructions: true)
!41 = !DILocation(line: 10, column: 15, scope: !40, atomGroup: 1, atomRank: 2)
!42 = !DILocation(line: 10, column: 5, scope: !40, atomGroup: 1, atomRank: 1)
!43 = !DILocation(line: 11, column: 13, scope: !40)
!44 = !DILocation(line: 11, column: 23, scope: !40, atomGroup: 2, atomRank: 1)
!45 = !DILocation(line: 13, column: 28, scope: !40)
!46 = !DILocation(line: 13, column: 33, scope: !40)
!47 = !DILocation(line: 13, column: 20, scope: !40)
!48 = !{!49, !49, i64 0}
!49 = !{!"any pointer", !11, i64 0}
!50 = !DILocation(line: 13, column: 20, scope: !40, atomGroup: 3, atomRank: 2)
!51 = !DILocation(line: 13, column: 18, scope: !40, atomGroup: 3, atomRank: 1)
!52 = !DILocation(line: 13, column: 43, scope: !40, atomGroup: 4, atomRank: 1)
!53 = !DILocation(line: 14, column: 43, scope: !40)
!54 = !DILocation(line: 14, column: 47, scope: !40)
!55 = !DILocation(line: 14, column: 41, scope: !40)
!56 = !DILocation(line: 14, column: 14, scope: !40, atomGroup: 5, atomRank: 1)
!57 = !DILocation(line: 15, column: 5, scope: !40)
!58 = !DILocation(line: 16, column: 1, scope: !40, atomGroup: 6, atomRank: 1)
