"""Running `profkit validate`, and looking at what it found."""
import json

from harness import profkit, write
from instr_files import Function, text


class Report(dict):
    def rules(self, least="warning"):
        """{rule: severity}, for the findings that are at least this grave."""
        order = ["note", "warning", "error"]
        return {group["rule"]: group["severity"] for group in self["rules"]
                if order.index(group["severity"]) >= order.index(least)}

    def findings(self, rule):
        return [finding for group in self["rules"] if group["rule"] == rule
                for finding in group["findings"]]

    def functions(self, rule):
        return [finding.get("function") for finding in self.findings(rule)]

    def messages(self, rule):
        return "\n".join(finding["message"] for finding in self.findings(rule))

    @property
    def applying(self):
        return self["build"]["applying_percent"]


def validate(*arguments, **options):
    result = profkit("validate", *arguments, "--format", "json", status=None, **options)
    assert not result.err
    report = Report(json.loads(result.out))
    assert result.returncode == (0 if report["passed"] else 1)
    return report


def repair(*arguments, output="fixed"):
    """The report on the repaired file."""
    return validate(*arguments, "--fix", "-o", output)


def contrast(rule, severity, bad, healthy, repairable=False):
    """The rule fires on the arguments `bad`; on `healthy` it does not, nor does any warning."""
    bad, healthy = (words if isinstance(words, list) else [words] for words in (bad, healthy))
    report = validate(*bad)
    assert report.rules("note").get(rule) == severity, report
    twin = validate(*healthy)
    assert not twin.rules() and rule not in twin.rules("note"), twin
    assert any(finding["repairable"] for finding in report.findings(rule)) == repairable
    if repairable:
        fixed = repair(*bad)
        assert rule not in fixed.rules("note"), fixed
        assert any(line.startswith(rule) for line in fixed["repairs"]), fixed
    return report


def busy(count=6, prefix="f"):
    """Functions that did comparable amounts of work, and one that never ran."""
    return [*(Function(f"{prefix}{i}", 100 + i, [5000 + 10 * i, 3000, 2000]) for i in range(count)),
            Function("idle", 7, [0, 0])]


def indexed(name, functions, header=":ir", *options):
    profkit("convert", write(name + ".proftext", text(functions, header)), *options, "-o", name)
    return name


def samples(name, lines):
    """A text profile whose lines are separated by '|'."""
    return write(name, lines.replace("|", "\n") + "\n")


def policy(body, name="policy.yaml"):
    return ["--policy", write(name, "version: 1\n" + body)]
