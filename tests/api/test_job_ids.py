"""A name has one id however its accents are encoded, and a job never loses the id that it has."""

from unicodedata import normalize

import pytest
from hypothesis import given
from hypothesis import strategies as st

from spyweb_core.job import id_as_spelt, job_id_of
from tests.support.project import DEFAULT_JOB, toml
from tests.support.web import listing

APART = normalize("NFD", "Café shop")


@given(st.text(st.sampled_from("İIıié한ß\u0301\u0307 -") | st.characters()))
def test_an_id_gives_itself(name):
    assert job_id_of(job_id_of(name)) == job_id_of(name)


def test_saving_a_name_in_another_encoding_makes_nothing_new(folder, web):
    web["/"] = listing("a")
    folder.job(name=APART, url=web.url)
    assert folder.new_titles("Café shop") == ["a"]
    folder.job(name="Café shop", url=web.url)
    assert folder.new_titles(APART) == []
    assert len(folder.stored("café_shop")) == 1


def test_history_under_the_id_of_the_very_spelling_is_kept(folder, web):
    web["/"] = listing("a")
    folder.job(name=APART, id="cafe__shop", url=web.url)
    assert folder.new_titles() == ["a"]
    folder.sql("DELETE FROM records")
    folder.job(name=APART, url=web.url)
    web["/"] = listing("a", "b")
    assert folder.new_titles("Café shop") == ["b"]
    assert len(folder.stored("cafe__shop")) == 1


@pytest.mark.parametrize("name", [APART, normalize("NFD", "가게"), "İzmir"])
async def test_edits_keep_that_id(api, name):
    job_id = id_as_spelt(name)
    api.store([{"title": "a"}], job_id)
    job = {"name": name, "url": "http://127.0.0.1:1/", **DEFAULT_JOB}
    api.project.write("jobs.toml", "[[jobs]]\n" + toml(job))
    for number, changes in enumerate(({"enabled": False}, {"name": "Other"}, {"enabled": True})):
        saved = await api.backend.editor.patch(f"edit-{number}", job_id, None, changes)
        assert (saved.id, saved.read_only) == (job_id, None)
