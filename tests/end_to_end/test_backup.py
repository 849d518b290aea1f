import stat
import threading

from labels.formats.images import pictures
from tests.samples import picture, separable, write_csv
from tests.sites import Site

ORPHANS = "state = 'answered' AND id NOT IN (SELECT assignment_id FROM labels_review)"


def test_a_backup_taken_while_people_review_restores_whole_into_the_other_database(site, postgres):
    rows = [row | {"photo": ""} for row in separable(3000)]
    rows[0]["photo"] = pictures.as_data_uri(picture(side=60))
    rows[40:] = [row | {"label": ""} for row in rows[40:]]
    site.run("create_project", "p", "--flow", "single")
    site.run("import_items", "p", write_csv(site.folder / "a.csv", rows), "--label-column", "label")
    site.run("retrain", "p")
    site.serve("--only", "web", "--workers", 1)
    lea, acknowledged, has_ended = site.client("lea", "lead"), [], threading.Event()

    def review():
        while (
            not has_ended.wait(0.005) and (reply := lea.post("projects/p/next/")).status_code == 200
        ):
            number = reply.json()["assignment"]
            lea.post(f"assignments/{number}/review/", json={"label": "ok"}).raise_for_status()
            acknowledged.append(number)

    (reviewing := threading.Thread(target=review)).start()
    assert "Stop it" in site.attempt("restore", "a.csv", "--overwrite").stderr
    assert "is not a backup" in site.attempt("backup", "a.csv").stderr
    before = len(acknowledged)
    site.run("backup", "all.zip")
    has_ended.set()
    reviewing.join()
    backup = site.folder / "all.zip"
    assert stat.S_IMODE(backup.stat().st_mode) == 0o600

    (folder := site.folder / "new").mkdir()
    other = {} if "DATABASE_URL" in site.environment else {"DATABASE_URL": postgres.new_database()}
    with Site(folder, other) as new:
        new.run("create_project", "old")
        assert "--overwrite" in new.attempt("restore", backup).stderr
        (folder / "cut.zip").write_bytes(backup.read_bytes()[:-200])
        assert "Nothing was changed" in new.attempt("restore", "cut.zip", "--overwrite").stderr
        new.run("restore", backup, "--overwrite")

        reviews, then, now = new.count("review"), new.export(), site.export()
        assert 0 < before <= reviews < len(acknowledged)
        assert (
            new.count("item", "source = 'review'")
            == new.count("announcement", "source = 'review'")
            == reviews
        )
        assert new.count("assignment", ORPHANS) == 0
        assert all(row == now[key] for key, row in then.items() if row["label"])
        assert (new.count("project"), then["i0"]["data"]["photo"]) == (1, rows[0]["photo"])

        new.serve("--only", "web", "--workers", 1)
        lea.base_url = f"{new.url}/api/v1/"
        scores = lea.post("projects/p/score/", json=[{"x": 5, "y": 0, "photo": None}]).json()
        assert scores["results"][0]["predicted"] == "scam"
        *_, fresh = lea.post("projects/p/next/?ahead=1").json()["ahead"]
        assert fresh["assignment"] > acknowledged[-1] + 1
        assert (
            lea.post(f"assignments/{fresh['assignment']}/review/", json={"label": "ok"}).status_code
            == 201
        )
