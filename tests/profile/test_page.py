"""The profile's page, in Chromium."""
import unittest

from browser import Browser
from harness import PROGRAMS, run
from profiles import HABITS, ProfileTest

MARKUP = """
from mpi4py import MPI
def meet():
    MPI.COMM_WORLD.Barrier()
meet.__code__ = meet.__code__.replace(co_name="</script><script>document.write(1)</script>")
MPI.COMM_WORLD.Set_name("<script>alert(1)</script><!--")
meet()
"""


class Page(ProfileTest):
    browser: Browser

    @classmethod
    def setUpClass(cls) -> None:
        cls.browser = Browser()
        cls.addClassCleanup(cls.browser.close)

    def open(self, *command: object) -> None:
        self.page = self.folder / "page.html"
        self.data = self.profile(2, "--profile-html", self.page, *command)
        self.browser.open(self.page)

    def tearDown(self) -> None:
        self.assertEqual(self.browser.heard("Runtime.exceptionThrown"), [])
        self.assertEqual([asked["request"]["url"] for asked in
                          self.browser.heard("Network.requestWillBeSent")], [self.page.as_uri()])

    def column(self, number: int) -> list[str]:
        return self.browser.texts(f"#sites td:nth-child({number})")

    def test_a_click_on_a_heading_sorts_the_table_and_another_reverses_it(self) -> None:
        self.open(PROGRAMS / "profile_counted", self.folder / "data")
        calls = [site["call"] for site in self.data["sites"]]
        self.assertEqual(self.column(1), calls[:10])
        self.browser.click("#more")
        self.browser.click("#sites th:nth-child(1)")
        self.assertEqual(self.column(1), sorted(calls))
        for is_reversed in (True, False):
            self.browser.click("#sites th:nth-child(8)")
            self.assertEqual([int(text.replace(",", "")) for text in self.column(8)], sorted(
                (site["calls"] for site in self.data["sites"]), reverse=is_reversed))
        self.assertIn("MPI_Allreduce", self.browser.texts("#algorithms td"))
        self.assertEqual(len(self.browser.texts("#ranks rect")), 2 * 3)

    def test_names_that_look_like_markup_stay_text(self) -> None:
        self.open("/usr/bin/python3", "-c", MARKUP, "</script><img src=x>")
        self.assertIn("<script>alert(1)</script><!--", "".join(self.column(3)))
        self.assertIn("</script><script>document", "".join(self.column(2)))
        row = 1 + self.column(1).index("MPI_Barrier")
        self.browser.click(f"#sites tr:nth-child({row}) summary")
        self.assertIn("</script><script>document", "".join(self.browser.texts(".stack")))
        self.assertIn("<img src=x>", self.browser.texts("#command")[0])
        self.assertEqual(self.browser.value("[document.scripts.length, document.images.length]"),
                         [2, 0])
        self.assertEqual(self.browser.heard("Page.javascriptDialogOpening"), [])

    def test_a_job_that_called_nothing_has_a_page(self) -> None:
        self.open(HABITS)
        self.assertIn("MPI took 0.0%", self.browser.texts("h1")[0])

    def test_a_hundred_thousand_ranks_are_binned(self) -> None:
        self.page = self.folder / "page.html"
        result = run(PROGRAMS / "profile_merging", "--gtest_filter=*Binned*",
                     env={"PAGE": str(self.page)})
        self.assertEqual(result.returncode, 0, result.stdout)
        self.browser.open(self.page)
        self.assertIn("bins of 782 ranks", self.browser.texts("#shares")[0])
        self.assertEqual(len(self.browser.texts("#ranks rect")), 128 * 3)
        self.assertIn("Most: rank 77 ", self.browser.texts("#causes p")[0])
        self.assertLess(self.page.stat().st_size, 200_000)


if __name__ == "__main__":
    unittest.main()
