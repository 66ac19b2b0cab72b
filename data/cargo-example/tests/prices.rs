#[test]
fn basic() {
    assert_eq!(fares::fare(1, 30), Some(200));
}

#[test]
fn children_pay_no_more() {
    assert!(fares::fare(1, 8) <= fares::fare(1, 30));
}
