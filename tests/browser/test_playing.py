"""Games against the engine and between two people."""

import re

from playwright.sync_api import expect
from visitor import AFTER_3, AFTER_3_6, PHONE, START, TWO_PEOPLE


def test_a_whole_game_against_the_engine_ends_in_a_score_and_a_review(visit):
    user = visit()
    user.sees(START)
    expect(user.headline).to_have_text("Your move")
    playable = user.page.locator(".playable .hollow")
    while playable.count():
        playable.first.click()
        user.settle()
    south, north = user.cells()[6], user.cells()[13]
    user.sees([0] * 6 + [south] + [0] * 6 + [north])
    assert south + north == 48
    result = "You win" if south > north else "Easy wins" if north > south else "A draw,"
    expect(user.headline).to_have_text(f"{result} {max(south, north)}–{min(south, north)}")
    user.click("Review this game")
    expect(user.page.locator("#review-summary")).to_have_text(re.compile("You made .* North made"))
    assert len(user.page.locator("#graph polyline").get_attribute("points").split()) == user.moves.count() + 1


def test_undo_and_redo_pass_over_the_engines_reply(visit):
    user = visit()
    user.sow("South", 3)
    expect(user.headline).to_have_text("Your move again")
    user.sow("South", 6)
    replied = user.cells()
    assert replied != AFTER_3_6
    user.click("Undo")
    user.sees(AFTER_3)
    user.click("Undo")
    user.sees(START)
    expect(user.button("Undo")).to_be_disabled()
    user.click("Redo", "Redo")
    user.sees(replied)
    expect(user.button("Redo")).to_be_disabled()


def test_the_engine_opens_a_new_game_for_a_user_who_moves_second(visit):
    user = visit()
    user.click("New game")
    dialog = user.page.get_by_role("dialog")
    user.select("Side", "I move second (North)")
    user.select("Seeds a pit", "6")
    dialog.get_by_role("combobox", name="Level").select_option("1")
    user.click("Start")
    expect(dialog).to_be_hidden()
    expect(user.moves.first).to_have_accessible_name(re.compile("South sows"))
    expect(user.headline).to_have_text("Your move")
    assert sum(user.cells()) == 72
    assert user.pit("North", 1).bounding_box()["y"] > user.pit("South", 1).bounding_box()["y"]
    expect(user.page.locator("#level")).to_have_value("1")


def test_a_hint_names_a_move_and_can_be_played(visit):
    user = visit(TWO_PEOPLE)
    user.click("Hint")
    advice = user.page.locator("#advice-turn")
    expect(advice).to_contain_text("Play")
    turn = re.findall(r"\d", advice.inner_text())
    expect(user.pit("South", turn[0])).to_have_accessible_name(re.compile("advised"))
    user.click("Play it")
    expect(user.moves).to_have_text(turn)
    expect(advice).to_be_hidden()


def test_the_keyboard_plays_and_steps_through_a_game(visit):
    user = visit(TWO_PEOPLE)
    user.page.keyboard.type("36")
    user.sees(AFTER_3_6)
    user.press("ArrowLeft")
    user.sees(AFTER_3)
    user.press("3")  # The pit is empty.
    user.sees(AFTER_3)
    user.press("Home")
    user.sees(START)
    user.press("End")
    user.sees(AFTER_3_6)
    user.pit("North", 1).focus()
    user.press("Tab", "Enter")
    expect(user.moves).to_have_text(["3", "6", "2"])
    user.press("?")
    expect(user.page.get_by_role("dialog")).to_contain_text("store")
    user.press("1", "Escape")
    expect(user.moves).to_have_count(3)


def test_seeds_are_sown_one_by_one_and_a_capture_is_called(visit):
    user = visit("#from=2,0,0,1,1,1/0/1,1,1,5,1,1/0_s&moves=&side=both&mode=play", sowing="Quick")
    user.page.evaluate("""() => {
        window.seen = new Set();
        const counts = () => [...document.querySelectorAll("span.count")].slice(0, 3).map((c) => c.textContent);
        const look = () => seen.add(counts().join("") + document.getElementById("call").textContent);
        new MutationObserver(look).observe(document.getElementById("board"), { childList: true, subtree: true });
    }""")
    user.sow("South", 1)
    stages = [stage for stage in user.page.evaluate("[...seen]") if stage != "200"]
    assert stages == ["000", "010", "011", "011Capture!", "010Capture!"]
    user.sees([0, 1, 0, 1, 1, 1, 6, 1, 1, 1, 0, 1, 1, 0])
    expect(user.page.get_by_role("log")).to_contain_text(user.page.locator("#story").inner_text())


def test_undo_in_the_middle_of_sowing_puts_every_seed_back(visit):
    user = visit(TWO_PEOPLE, sowing="Slow")
    user.page.clock.install(time=0)
    user.page.clock.pause_at(3600)
    user.pit("South", 6).click()
    expect(user.headline).to_have_text("South sows pit 6")
    user.page.clock.run_for(500)
    expect(user.page.locator(".held")).to_have_count(4)
    user.click("Undo")
    user.page.clock.run_for(5000)
    user.sees(START)
    expect(user.page.locator(".held")).to_have_count(0)


def test_on_a_phone_the_board_stands_upright_with_the_users_store_nearest(visit):
    user = visit(**PHONE, color_scheme="dark", reduced_motion="reduce", sowing="Quick")
    own, other = (user.page.get_by_role("button", name=f"{side} store").bounding_box() for side in ("South", "North"))
    assert own["x"] == other["x"]
    assert other["y"] < own["y"] < PHONE["viewport"]["height"] - own["height"]
    user.pit("South", 3).tap()
    user.sees(AFTER_3)
    user.click("Upright")
    assert user.pit("South", 1).bounding_box()["y"] == user.pit("South", 6).bounding_box()["y"]
    assert user.page.evaluate("document.documentElement.scrollWidth") == PHONE["viewport"]["width"]


def test_nothing_sticks_out_at_any_phones_width(visit):
    user = visit("#moves=36&mode=analyse")
    for width in range(320, 450, 10):
        user.page.set_viewport_size({"width": width, "height": 800})
        user.page.wait_for_function("width => document.documentElement.scrollWidth === width", arg=width)


def test_oware_sows_past_the_stores_and_ends_on_a_repetition(visit):
    user = visit("#rules=oware&from=0,0,0,0,0,2/22/2,1,0,0,0,1/20_s&moves=&side=both&mode=play")
    user.sow("South", "F")
    user.sees([0, 0, 0, 0, 0, 0, 27, 0, 0, 0, 0, 0, 0, 21])
    expect(user.headline).to_have_text("South wins 27–21 (27–20 in the stores)")
    user = visit("#rules=oware&from=0,0,0,0,0,1/24/0,0,0,0,0,1/22_s&moves=66112233445&side=both&mode=play")
    user.sow("North", "e")
    expect(user.headline).to_have_text("South wins 25–23")
