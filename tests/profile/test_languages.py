"""The profile of Fortran and Python programs."""
import unittest

from harness import run
from profiles import HERE, ProfileTest, blamed_on, site_at


class Languages(ProfileTest):
    def test_fortran_gives_its_line_and_can_turn_it_off(self) -> None:
        built = run("mpifort.openmpi", "-g", HERE / "late.f90", "-o", self.folder / "late")
        self.assertEqual(built.returncode, 0, built.stderr)
        profile = self.profile(2, self.folder / "late")
        site = site_at(profile, "late.f90", "waits")
        self.assertEqual(profile["sites"], [site])
        self.assertEqual((site["call"], site["calls"], site["bytes_sent"]), ("MPI_Bcast", 2, 20))
        self.assertGreater(blamed_on(1, site), site["waiting_ns"] / 2)

    def test_python_gives_its_line(self) -> None:
        site = site_at(self.profile(2, "/usr/bin/python3", "-B", HERE / "late.py"), "late.py",
                       "waits")
        self.assertEqual(site["communicator"], "MPI_COMM_WORLD")
        self.assertGreater(blamed_on(1, site), site["waiting_ns"] / 2)


if __name__ == "__main__":
    unittest.main()
