"""Pages that trip other scrapers. tests/cases/README.md has the format."""

import json
from pathlib import Path

import pytest

from tests.support.web import Reply

CASES = sorted(path.parent for path in (Path(__file__).parents[1] / "cases").glob("*/case.json"))


def route(folder, spec):
    def answer(request):
        if spec.get("require_cookie", "") not in request.headers.get("Cookie", ""):
            return Reply(status=403)
        return Reply((folder / spec["body_file"]).read_bytes(), spec["status"], spec["headers"])

    return answer


@pytest.mark.parametrize("case_folder", CASES, ids=lambda path: path.name)
def test_case(case_folder, project, web):
    case = json.loads((case_folder / "case.json").read_text().replace("{base}", web.url))
    for path, spec in case["routes"].items():
        web[path] = route(case_folder, spec)
    project.job(url=web.url + case["path"], **case["job"])

    assert project.new_items() == case["expect"], case["why"]
    assert project.stored() == case["expect"]
