"""A monitor that cannot look says so, and tells people."""

import pytest

from onetruth import ConfigError, UsageError


@pytest.fixture
def shop(shop, web, monkeypatch):
    monkeypatch.setenv("SECRET", "s3cret")
    hook = {"name": "hook", "kind": "webhook", "url": web.url, "secret_env": "SECRET"}
    shop.write("onetruth.yml", {"monitoring": {"channels": [hook], "default_channels": ["hook"]}})
    return shop


def heard(web):
    return [
        (body["type"], each["kind"], *each["findings"]) for _, body in web.take() for each in body["data"]["incidents"]
    ]


def test_an_invalid_governance_file_is_told_of_once_and_again_when_it_is_mended(shop, web):
    shop.write("governance/broken.yml", "assets:\n  - {name: gold.sales, tier: hunter2}\n")
    for _ in range(2):
        with pytest.raises(ConfigError, match=r"(?s)broken.yml:2: .*cannot look: incident 1\."):
            shop.monitor()
    words = "governance/broken.yml:2 is invalid, so nothing is monitored or published"
    assert heard(web) == [("incident.opened", "config", words)]
    (shop.root / "governance/broken.yml").unlink()
    assert shop.monitor().closed == [1]
    assert heard(web) == [("incident.closed", "config", words)]


def test_invalid_settings_are_told_on_the_last_good_channels_and_close_no_other_incident(shop, web):
    shop.write("governance/sla.yml", {"assets": [{"name": "gold.regions", "freshness": "0.001s", "tier": 2}]})
    shop.publish()
    assert [each.kind for each in shop.monitor().incidents] == ["freshness"]
    web.take()
    good = (shop.root / "onetruth.yml").read_text()
    shop.write("onetruth.yml", "monitoring: [")
    with pytest.raises(ConfigError):
        shop.monitor()
    assert [each[:2] for each in heard(web)] == [("incident.opened", "config")]
    shop.write("onetruth.yml", good)
    seen = shop.monitor()
    assert (seen.opened, seen.closed, [each.id for each in seen.incidents]) == ([], [2], [1])


@pytest.mark.parametrize("has_state", [False, True])
def test_an_attached_project_is_not_told_to_run(project, has_state):
    if has_state:
        project._lake().ensure_state()
    project.write("onetruth.yml", "artifacts: target\n")
    for command in (project.monitor, *([] if has_state else [project.quality, project.cost])):
        with pytest.raises(UsageError, match="built elsewhere") as raised:
            command()
        assert "onetruth run" not in str(raised.value)
