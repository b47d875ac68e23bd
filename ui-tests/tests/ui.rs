//! What compiles and what does not. `TRYBUILD=overwrite` rewrites the expected messages.

#[test]
fn compiler_messages_are_as_reviewed() {
    let cases = trybuild::TestCases::new();
    cases.pass("tests/pass/*.rs");
    cases.compile_fail("tests/fail/*.rs");
}
