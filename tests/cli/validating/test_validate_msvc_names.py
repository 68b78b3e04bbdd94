"""Policies and findings use the qualified names of a profile from Windows."""
from findings import indexed, policy, validate
from instr_files import Function


def test_a_pattern_matches_the_qualified_name():
    app = indexed("app", [Function("?parse@Parser@@QEAAHXZ", 1, [100000]),
                          Function("?next@Lexer@@QEAAHXZ", 2, [0])])
    for pattern, passes in [("Parser::*", True), ("Parser::parse", True), ("Lexer::*", False)]:
        assert validate(app, *policy(f'require-hot: ["{pattern}"]\n'))["passed"] == passes
