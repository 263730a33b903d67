use irlens_ir::{AllocKind, AttributeValue as V, Captures, Module};

/// The value of the one attribute in a declaration.
fn value(rest: &str) -> V {
    let module = Module::parse(format!("declare void @f{rest}"));
    module.global(&"f".into()).unwrap().attributes.0[0].value.clone()
}

#[test]
fn a_location_overrides_the_default_access() {
    for (written, expected) in [
        ("none", (false, false, false)),
        ("write", (false, true, true)),
        ("argmem : readwrite", (true, true, false)),
        ("write, argmem: read", (true, false, true)),
        ("errnomem: write", (false, false, true)),
    ] {
        let V::Memory(it) = value(&format!("() memory({written})")) else { panic!("{written}") };
        assert_eq!((it.reads(), it.writes_arguments(), it.writes_other_memory()), expected);
    }
}

#[test]
fn arguments_are_typed() {
    let captures = |otherwise, by_result| V::Captures(Captures { by_result, otherwise });
    assert_eq!(value("(ptr captures(address))"), captures(3, 3));
    assert_eq!(value("(ptr captures(address_is_null, ret: address, provenance))"), captures(1, 15));
    assert_eq!(value("(float nofpclass(nan pinf))"), V::FloatClasses(515));
    assert_eq!(value("(float nofpclass(515))"), V::FloatClasses(515));
    assert_eq!(value("(ptr initializes((-8, -4), (0, 2)))"), V::ByteRanges([-8..-4, 0..2].into()));
    assert_eq!(value("() allocsize(1)"), V::Numbers([1].into()));
    let V::AllocKind(kind) = value(r#"() allockind("zeroed,alloc")"#) else { panic!() };
    assert!(kind.has(AllocKind::ALLOC) && kind.has(AllocKind::ZEROED));
    assert!(!kind.has(AllocKind::REALLOC | AllocKind::FREE));
}

#[test]
fn an_argument_with_an_unknown_word_promises_nothing() {
    assert!(matches!(value("() memory(stack: none)"), V::Unknown(_)));
}

#[test]
fn both_spellings_of_denormal_modes_are_read_alike() {
    use irlens_ir::DenormalHandling::{Dynamic, Ieee, PositiveZero, PreserveSign};
    use irlens_ir::FloatKind::{Double, Float};
    let modes = |written: &str| {
        let module =
            Module::parse(format!("declare void @f() #0\nattributes #0 = {{ {written} }}"));
        let modes = module.global(&"f".into()).unwrap().attributes.denormal_modes(&module);
        [Double, Float].map(|kind| (modes.of(kind).output, modes.of(kind).input))
    };
    let mixed = [(Dynamic, Ieee), (PreserveSign, PreserveSign)];
    assert_eq!(modes("denormal_fpenv(dynamic|ieee, float: preservesign)"), mixed);
    assert_eq!(
        modes(r#""denormal-fp-math-f32"="preserve-sign" "denormal-fp-math"="dynamic,ieee""#),
        mixed
    );
    assert_eq!(modes("denormal_fpenv(positivezero)"), [(PositiveZero, PositiveZero); 2]);
    assert_eq!(modes("nounwind"), [(Ieee, Ieee); 2]);
}
