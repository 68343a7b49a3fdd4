import pytest
from django.core.management import CommandError

from moderation.learning.versions import live_version
from tests.moderation.helpers import caller, command, work


def test_retrain_watch_measure_and_roll_back(version):
    call = caller("ops", "admin")
    status, job = call("post", "retrains", {"recipe": "fast", "settings": {"cost": 0.5}})
    assert (status, job["state"]) == (202, "queued")
    assert call("post", "retrains")[1]["error"]["code"] == "busy"
    work()
    done = call("get", f"jobs/{job['id']}")[1]
    assert (done["state"], done["log"][0]["step"]) == ("done", "Gathering the labels")
    new = call("get", "models")[1]["results"][0]
    assert (new["id"], new["is_live"]) == (done["result"]["version"], True)
    assert "needed no contest" in new["gate"]["message"]
    results = call("get", f"models/{new['id']}/evaluations")[1]["results"]
    assert next(r for r in results if r["task"] == "offensive")["figures"]["auc"]["value"] > 0.8
    assert call("post", f"models/{version.pk}/promote")[1]["is_live"] and live_version() == version


def test_cancel_and_thresholds(version):
    call = caller("ops", "admin")
    job = call("post", "retrains")[1]
    assert call("post", f"jobs/{job['id']}/cancel")[1]["state"] == "cancelled"
    assert call("put", "thresholds/offensive", {"at": 0.8})[1]["at"] == 0.8
    assert call("delete", "thresholds/offensive")[1]["at"] == version.thresholds["offensive"]


def test_errors_have_one_shape(version):
    call = caller("ops", "admin")
    for request, status, code in [
        (("post", "retrains", {"recipe": "mine"}), 400, "invalid"),
        (("post", "retrains", {"recipie": "fast"}), 400, "invalid"),
        (("post", "retrains", {"settings": {"cost": []}}), 400, "invalid"),
        (("post", "retrains", [1]), 400, "invalid"),
        (("post", "retrains", "{"), 400, "parse_error"),
        (("post", "retrains", {"target": "nobody"}), 400, "refused"),
        (("put", "thresholds/offensive", {"at": 1}), 400, "refused"),
        (("put", "thresholds/offensive", {}), 400, "invalid"),
        (("put", "thresholds/hate_target", {"at": 0.5}), 400, "refused"),
        (("get", "models/999"), 404, "not_found"),
    ]:
        found, body = call(*request)
        assert (found, body["error"]["code"]) == (status, code) and body["error"]["message"]


def test_a_key_is_no_admin_unless_told_and_can_be_revoked():
    call = caller("reader")
    assert (call("get", "retrains")[0], call("post", "retrains")[0]) == (200, 403)
    with pytest.raises(CommandError, match="in use"):
        command("add_key", "reader")
    command("revoke_key", "reader")
    assert call("get", "retrains")[0] == 401
