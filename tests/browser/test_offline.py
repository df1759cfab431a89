"""The static site's downloads and its offline cache."""

import hashlib
import shutil

import pytest
from hosting import host
from playwright.sync_api import expect
from visitor import ONLY_SITE, PHONE, Visitor

pytestmark = ONLY_SITE
ENDING = "#from=2,1,0,1,0,2/18/1,0,2,0,2,1/18_s&moves=&level=8&mode=play"


def status(user, title):
    return user.page.locator("#offline-rules small").nth(["Kalah", "", "Avalanche", "Oware"].index(title))


def networks_sent(hosted):
    return [name.split(".")[0] for name, _ in hosted.sent if name.endswith(".safetensors")]


def gets_a_hint(user):
    user.click("Hint")
    expect(user.page.locator("#advice-moves li").first).to_be_visible()


def test_it_plays_after_a_megabyte_and_one_visit_is_enough_to_go_offline(visit, site_folder):
    with host(site_folder) as hosted:
        hosted.faults["networks/"] = "login"
        user = visit(hosted.url + "#moves=&level=4&mode=play")
        user.sow("South", 1)
        assert user.moves.count() > 1
        assert sum(dict(hosted.sent).values()) < 1_000_000
        hosted.faults.clear()

        user = visit(hosted.url + ENDING)
        expect(status(user, "Kalah")).to_have_text("ready offline")
        expect(status(user, "Oware")).to_have_text("not fetched (1.3 MB)")
        assert networks_sent(hosted) == ["kalah"]
        session = user.page.context.new_cdp_session(user.page)
        faults = session.send("Page.getInstallabilityErrors")["installabilityErrors"]
        assert [fault for fault in faults if fault["errorId"] != "in-incognito"] == []
        session.send("Network.clearBrowserCache")
    user.tolerate("ERR_")
    user.reload()
    user.sow("South", 1)
    assert user.moves.count() > 1
    expect(user.page.locator("#activity")).to_have_text("The endgame table is still being built")
    gets_a_hint(user)
    user.click("Review")
    expect(user.page.locator("#graph")).to_be_visible()
    user.page.goto(hosted.url + "#rules=oware&moves=&mode=analyse")
    expect(user.notice).to_contain_text("there is no connection. Levels 1 to 4 play without it")


def test_a_login_page_is_never_kept_in_place_of_a_file(visit, site_folder):
    with host(site_folder) as hosted:
        # Only the service worker asks for a script with a query.
        hosted.faults |= {"networks/": "login", "main.js?": "login"}
        user = visit(hosted.url + ENDING)
        expect(status(user, "Kalah")).to_contain_text("such as a login page")
        user.page.evaluate("""async () => {
            const isInstalling = async () => (await navigator.serviceWorker.getRegistration())?.installing;
            while (await isInstalling()) await new Promise((resolve) => setTimeout(resolve, 50));
        }""")
        hosted.faults.clear()
        user.click("Fetch the rest")
        networks = list(site_folder.glob("networks/*.safetensors"))
        expect(user.page.locator("#offline-rules small")).to_have_text(["ready offline"] * len(networks))
        expect(user.button("Fetch the rest")).to_be_hidden()
    user.tolerate("ERR_")
    user.reload()
    gets_a_hint(user)


@pytest.mark.parametrize("ending", ["cancelled", "stalled"])
def test_a_stalled_download_shows_on_a_phone_and_can_be_tried_again(visit, site_folder, ending):
    with host(site_folder) as hosted:
        hosted.faults["networks/oware"] = "stall"
        user = visit(hosted.url, **PHONE)
        user.page.clock.install()
        user.page.goto(hosted.url + "#rules=oware&moves=65&mode=review")
        user.button("Flip board").scroll_into_view_if_needed()
        expect(user.page.get_by_role("progressbar", name="Fetching the network")).to_be_in_viewport(ratio=1)
        if ending == "cancelled":
            user.page.locator("#fetching").get_by_role("button", name="Cancel").click()
        else:
            user.page.clock.fast_forward(13_000)
        expect(user.notice).to_contain_text(ending)
        hosted.faults.clear()
        user.click("Try again")
        expect(user.page.locator("#graph")).to_be_visible()
        expect(user.page.locator("#fetching")).to_be_hidden()


def test_the_first_load_says_that_it_is_loading(browser, site_folder, url):
    with host(site_folder) as hosted, browser.new_page() as page:
        hosted.faults[".wasm"] = "stall"
        page.goto(hosted.url)
        expect(page.get_by_role("progressbar", name="Loading the game")).to_be_in_viewport()


def with_other_bytes(folder, pattern):
    """Makes the folder a new build, in which one book has its lines in another order."""
    [old] = folder.glob(pattern)
    before = old.read_bytes()
    after = b"".join(reversed(before.splitlines(keepends=True)))
    sums = [hashlib.sha256(content).hexdigest() for content in (before, after)]
    old.unlink()
    old.with_name(old.name.replace(sums[0][:16], sums[1][:16])).write_bytes(after)
    listing, worker = folder / "files.mjs", folder / "sw.js"

    def replace(text, was, now):
        return text.replace(was, now).replace(was[:16], now[:16])

    listed = hashlib.sha256(listing.read_bytes()).hexdigest()
    listing.write_text(replace(listing.read_text(), *sums))
    relisted = hashlib.sha256(listing.read_bytes()).hexdigest()
    worker.write_text(replace(replace(worker.read_text(), *sums), listed, relisted))
    return sums[1][:16]


def test_a_new_build_keeps_the_networks_and_fetches_only_what_has_changed(visit, site_folder, tmp_path):
    folder = shutil.copytree(site_folder, tmp_path / "site")
    with host(folder) as hosted:
        user = visit(hosted.url + ENDING)
        expect(status(user, "Kalah")).to_have_text("ready offline")
        # A build deletes older caches while it takes over, so the one below must come after that.
        user.page.evaluate("""async () => {
            const { active } = await navigator.serviceWorker.ready;
            while (active.state !== "activated") await new Promise((resolve) => setTimeout(resolve, 50));
        }""")
        # An older release kept this network under its plain name, in a cache of its build.
        [oware] = folder.glob("networks/oware.*.safetensors")
        user.page.evaluate(
            """async ([home, name]) => (await caches.open(`mancala ${home} 12345`))
                .put("networks/oware.safetensors", await fetch(`networks/${name}`))""",
            [hosted.url, oware.name],
        )
        version = with_other_bytes(folder, "networks/kalah.*.txt")
        hosted.sent.clear()
        user.page.evaluate("""async () => {
            const registration = await (await navigator.serviceWorker.ready).update();
            while (!registration.waiting) await new Promise((resolve) => setTimeout(resolve, 50));
        }""")
        assert {name for name, _ in hosted.sent} == {"sw.js", "files.mjs", f"kalah.{version}.txt"}
    context = user.page.context
    user.page.close()
    later = Visitor(context.new_page())
    later.tolerate("ERR_")
    later.page.goto(hosted.url + ENDING)
    expect(status(later, "Kalah")).to_have_text("ready offline")
    expect(status(later, "Oware")).to_have_text("ready offline")
    assert len(later.page.evaluate("caches.keys()")) == 1
    gets_a_hint(later)
