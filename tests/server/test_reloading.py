import pytest

from whyflag import Detector
from whyflag.server.metrics import Metrics
from whyflag.server.reloading import LiveDetector


def flagged(live):
    return [word for word in ("apple", "pear") if live.detector.check(word).flagged]


def settle(live):
    live.poll()
    live.poll()


def test_an_edit_takes_effect_without_loading_the_model_again(write_rules, held):
    live = LiveDetector(Detector.load(held, rules=write_rules("apple")), Metrics())
    write_rules("pear")
    settle(live)
    assert flagged(live) == ["pear"] and live.detector.model is held


def test_a_file_that_is_still_changing_is_not_read(write_rules):
    path = write_rules("apple")
    live = LiveDetector(Detector.load(path), Metrics())
    for written in ("", "version = 1\n", "version = 1\n[[rule]]\n"):
        path.write_text(written)
        live.poll()
        assert flagged(live) == ["apple"] and not live.stale


@pytest.mark.parametrize(
    "damage",
    [
        lambda path: path.write_text("version = 1\n[[rule]]\nname = "),
        lambda path: path.write_text(path.read_text().replace('["apple"]', '["(a / "]')),
        lambda path: path.write_text("a = " + "[" * 5000),
        lambda path: path.write_bytes(b""),
        lambda path: path.write_bytes(b"\0" * 99),
        lambda path: path.unlink(),
    ],
    ids=["cut", "bad pattern", "nested", "emptied", "zeroed", "deleted"],
)
def test_a_broken_file_leaves_the_old_rules_until_it_is_mended(write_rules, caplog, damage):
    path = write_rules("apple")
    live = LiveDetector(Detector.load(path), Metrics())
    damage(path)
    settle(live)
    settle(live)
    assert flagged(live) == ["apple"] and live.stale
    assert caplog.text.count("old rules are still running") == 1 and str(path) in caplog.text
    write_rules("pear")
    settle(live)
    assert flagged(live) == ["pear"] and not live.stale


def test_a_swapped_link_is_followed(write_rules, tmp_path):
    link = tmp_path / "current.toml"
    link.symlink_to(write_rules("apple", name="first.toml"))
    live = LiveDetector(Detector.load(link), Metrics())
    link.unlink()
    link.symlink_to(write_rules("pear", name="second.toml"))
    settle(live)
    assert flagged(live) == ["pear"]


def test_a_running_server_reloads_and_reports(serve, write_rules, wait_until):
    path = write_rules("apple")
    client = serve(Detector.load(path))
    write_rules("pear")
    wait_until(lambda: client.check("pear").json["flagged"])
    assert client.get("/healthz").json["rules"] == "current"
    path.write_text("broken")
    wait_until(lambda: client.metric('whyflag_rule_reloads_total{result="failed"}'))
    assert (health := client.get("/healthz")).status == 200 and health.json["rules"] == "stale"
    assert client.metric("whyflag_rules_stale") == 1
    assert client.check("pear").json["flagged"]
