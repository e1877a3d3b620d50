import subprocess

from e2e.harness import Case

DATES = {
    "C": "Thursday 31 December 2026",
    "en_GB": "Thursday 31 December 2026",
    "en_US": "Thursday, December 31, 2026",
    "de_AT": "Donnerstag, 31. Dezember 2026",
    "ru_RU": "Четверг, 31 декабря 2026 г.",
    "ja_JP": "2026年12月31日木曜日",
}


class Dates(Case):
    def test_the_date_is_in_the_order_of_the_locale(self):
        for locale, date in DATES.items():
            with self.subTest(locale):
                if locale != "C":
                    subprocess.run(["localedef", "-i", locale, "-f", "UTF-8", self.folder / f"{locale}.UTF-8"], check=True)
                env = {"LOCPATH": str(self.folder), "LC_ALL": "", "LANG": "C", "LC_PAPER": "absent", "LC_TIME": f"{locale}.UTF-8" if locale != "C" else "C"}
                pictures = [
                    self.render(self.show({"slides": [{"overlays": [{"text": text, "size": 16}]}]}), "--clock", "2026-12-31T12:00", env=env)
                    for text in ("${date}", date)
                ]
                self.assertGreater(pictures[0].std(), 1)
                self.assertSamePicture(*pictures)

    def test_a_locale_that_is_not_installed_is_named(self):
        env, warning = {"LC_TIME": "", "LANG": "xx_XX.UTF-8"}, "the locale xx_XX.UTF-8 in $LANG is not installed"
        self.assertEqual(self.swelter("check", self.show('slides: [overlays: [text: "${time}"]]'), env=env).stderr, "")
        show = self.show('slides: [overlays: [text: "${date}", text: "${time:%A}"]]')
        self.assertEqual(self.swelter("check", show, env=env).stderr.count(warning), 1)
        self.assertEqual(self.swelter("check", show, env={**env, "LANG": "C.UTF-8"}).stderr, "")
        self.assertIn(warning, "".join(self.start(show, env=env).status()["notes"]))
