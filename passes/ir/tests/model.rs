use irlens_ir::{Layout, Module, Numbering, Span, Spelling, Symbol, Type, print_function};

fn global_type(module: &Module, name: &str) -> Type {
    module.global(&name.into()).unwrap().ty
}

#[test]
fn constants_print_as_llvm_prints_them() {
    let rows = [
        ("i8 255", "-1"),
        ("i1 1", "true"),
        ("i32 u0xFF", "255"),
        ("i256 -2", "-2"),
        ("i64 zeroinitializer", "0"),
        ("double 0.5", "5.000000e-01"),
        ("double 0.123456789", "0x3FBF9ADD3739635F"),
        ("float 0x7FF4000000000000", "0x7FF4000000000000"),
        ("half 1.0", "0xH3C00"),
        ("fp128 0xL00000000000000013FFF000000000000", "0xL00000000000000013FFF000000000000"),
        ("[2 x i8] c\"\\61\\0a\"", "c\"a\\0A\""),
        ("<{i8,ptr}> <{i8 1,ptr @\"g\"}>", "<{ i8 1, ptr @g }>"),
    ];
    for (written, printed) in rows {
        let module = Module::parse(format!("@g = global {written}"));
        assert_eq!(
            module.global(&"g".into()).unwrap().value.as_ref().unwrap().0.to_string(),
            printed
        );
    }
}

#[test]
fn sizes_follow_the_data_layout() {
    let types = "%s = type { i8, i64, ptr, [3 x i16] }\n%loop = type { %loop }\n@s = external global %s\n@loop = external global %loop\n";
    for (layout, offsets, size) in
        [("", [0, 4, 16, 24], 32), ("i64:64", [0, 8, 16, 24], 32), ("p:32:32", [0, 4, 12, 16], 24)]
    {
        let module = Module::parse(format!("target datalayout = \"{layout}\"\n{types}"));
        let layout = Layout::new(&module);
        assert_eq!(layout.of_struct(global_type(&module, "s")).unwrap().offsets, offsets);
        assert_eq!(layout.size(global_type(&module, "s")), Some(size));
        assert_eq!(layout.size(global_type(&module, "loop")), None);
    }
}

#[test]
fn a_named_type_that_is_no_struct_is_an_alias() {
    let mut module =
        Module::parse("%word = type i32\n%words = type [2 x %word]\n@g = external global %words\n");
    assert_eq!(global_type(&module, "g").to_string(), "[2 x i32]");
    module.edit(Span::new(14, 16), "8");
    assert_eq!(global_type(&module, "g").to_string(), "[2 x i8]");
}

#[test]
fn both_debug_spellings_lower_to_one_model() {
    let lines = [
        "#dbg_value(i32 %x, !1, !DIExpression(DW_OP_deref), !2)",
        "call void @llvm.dbg.value(metadata i32 %x, metadata !1, metadata !3), !dbg !2",
        "tail call void @llvm.dbg.value(metadata i32 %x, i64 0, metadata !1, metadata !3), !dbg !2",
        "call void @llvm.dbg.addr(metadata i32 %x, metadata !1, metadata !DIExpression()), !dbg !2",
    ];
    for line in lines {
        let module = Module::parse(format!(
            "define void @f(i32 %x) {{\n{line}\nret void\n}}\n!1 = !{{}}\n!2 = !{{}}\n!3 = !DIExpression(DW_OP_deref)"
        ));
        let function = module.function(&"f".into()).unwrap();
        let (id, record) = function.all_records().next().unwrap();
        let location = function.display(record.locations[0].value);
        let described = format!(
            "{:?} {location} {} {} {}",
            record.kind, record.variable, record.expression, function[id].debug_location
        );
        assert_eq!(described, "Value %x !1 !DIExpression(DW_OP_deref) !2");
        assert_eq!(record.spelling == Spelling::Record, line.starts_with('#'));
        assert!(function[id].operands.is_empty());
        assert_eq!(function.all_instructions().count(), 1);
    }
}

#[test]
fn a_broken_definition_gives_way_to_a_whole_one() {
    let mut module = Module::parse("declare void @f(\ndeclare i32 @f()\n");
    let counted =
        |module: &Module| module.lookup(&Symbol::Global("f".into())).unwrap().text().to_owned();
    assert_eq!(counted(&module), "declare i32 @f()");
    module.edit(Span::new(16, 16), ")");
    assert_eq!(counted(&module), "declare void @f()");
}

#[test]
fn an_untouched_function_prints_as_it_was_written() {
    let module = Module::parse(
        include_str!("../../../syntax/tests/tour.ll").replace("preds = %1", "preds = %stale, %1"),
    );
    for function in module.functions().filter_map(|found| module.lower(found)) {
        assert_eq!(print_function(&module, &function, Numbering::Portable), function.text());
    }
}

#[test]
fn the_data_layout_of_llvm_23_is_read() {
    use irlens_ir::{Layout, Type};
    let module = Module::parse(r#"target datalayout = "ve-v256:128-po1:32:32-pz2(near):16:16""#);
    let (data, layout) = (module.data_layout(), Layout::new(&module));
    assert_eq!((data.pointer_bits(1), data.pointer_bits(2)), (32, 16));
    assert_eq!(
        (&data.all_ones_null_spaces[..], &data.non_integral_spaces[..]),
        (&[1][..], &[][..])
    );
    let alignment = |length| layout.alignment(Type::vector(length, Type::Int(32), false));
    assert_eq!((alignment(4), alignment(8)), (Some(4), Some(16)));
    assert_eq!(layout.size(Type::Byte(24)), Some(4));
}
