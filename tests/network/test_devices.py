"""Hosts that have several networks, of which not all lead to the others."""
import os
import re
import subprocess
import tempfile
import unittest
from pathlib import Path

from cluster import ACROSS_HOSTS, ENVIRONMENT, enter_cluster
from harness import PLUMB, PLUMBRUN, run

Result = subprocess.CompletedProcess[str]
# Two packages of one processor each. The first has eth1, and the second eth0.
PACKAGE = """<object type="Package" os_index="{0}" {1} nodeset="0x1" complete_nodeset="0x1">
<object type="PU" os_index="{0}" {1} nodeset="0x1" complete_nodeset="0x1"/>
<object type="OSDev" name="eth{2}" osdev_type="2"/></object>"""
SETS = 'cpuset="0x{0}" complete_cpuset="0x{0}"'
MACHINE = f"""<?xml version="1.0" encoding="UTF-8"?>
<topology version="2.0">
<object type="Machine" os_index="0" {SETS.format(3)} nodeset="0x1" complete_nodeset="0x1">
<object type="NUMANode" os_index="0" {SETS.format(3)} nodeset="0x1" complete_nodeset="0x1"/>
{PACKAGE.format(0, SETS.format(1), 1)}
{PACKAGE.format(1, SETS.format(2), 0)}
</object>
</topology>
"""


def on_host(host: int, script: str) -> None:
    result = run(os.environ["CLUSTER_AGENT"], f"node{host}", script)
    assert result.returncode == 0, result.stderr


def setUpModule() -> None:
    on_host(1, "ip link add eth1 type veth peer name eth1 netns node2")
    for host in (1, 2):
        on_host(host, f"""ip address add 10.213.1.{host}/24 dev eth1 && ip link set eth1 up &&
            ip link add docker0 type veth peer name inner && ip link set inner up &&
            ip address add 172.17.0.1/16 dev docker0 && ip link set docker0 up &&
            ip address add 10.213.{10 + host}.1/24 dev inner &&
            echo 0 | tee /proc/sys/net/ipv4/conf/*/rp_filter""")
    # The kernel may take a second to mark a link as running, and libfabric offers no other.
    for host in (1, 2):
        on_host(host, "until ip link show eth1 | grep -q 'state UP'; do sleep 0.05; done")


def job(*words: object, **variables: str) -> Result:
    result: Result = run(PLUMBRUN, "--host", "node1:2,node2:2", *words,
                         env={**ENVIRONMENT, **variables})
    return result


def devices_in_use(result: Result) -> list[str]:
    """Each rank's interface, by the address at which it listens."""
    networks = dict(re.findall(r"rank (\d) listens at 10\.213\.(\d+)\.", result.stdout))
    return [f"eth{networks.get(str(rank))}" for rank in range(4)]


class Devices(unittest.TestCase):
    def test_ranks_spread_over_the_interfaces_that_reach_the_other_host(self) -> None:
        result = job("--bind-to", "none", "--verbose", ACROSS_HOSTS, "listen")
        self.assertEqual(result.stdout.count("on Plumb"), 4, result.stderr)
        self.assertEqual(sorted(devices_in_use(result)), ["eth0", "eth0", "eth1", "eth1"])
        self.assertRegex(result.stderr, r"ofi \(libfabric \S+ provider tcp\S* device eth[01]\)")

    @unittest.skipUnless({0, 1} <= os.sched_getaffinity(0), "it needs the first two processors")
    def test_a_bound_rank_takes_the_interface_that_is_near_it(self) -> None:
        machine = Path(self.enterContext(tempfile.TemporaryDirectory())) / "machine.xml"
        machine.write_text(MACHINE)
        for processor in (0, 1):
            result = job("-x", f"HWLOC_XMLFILE={machine}", "taskset", "-c", processor, ACROSS_HOSTS,
                         "listen")
            self.assertEqual(devices_in_use(result), [f"eth{1 - processor}"] * 4, result.stderr)

    def test_a_failure_names_the_device_and_the_setting(self) -> None:
        result = job("-iface", "inner", ACROSS_HOSTS, PLUMB_NETWORK_TIMEOUT="1")
        self.assertNotEqual(result.returncode, 0)
        self.assertRegex(result.stderr, r"this rank uses tcp\S* on inner, and PLUMB_OFI_DOMAIN")

    def test_the_soft_limit_on_descriptors_is_raised(self) -> None:
        result = job("sh", "-c", 'ulimit -Sn 64; ulimit -Hn 999; exec "$0" shell "ulimit -Sn"',
                     ACROSS_HOSTS)
        self.assertIn("999", result.stdout.splitlines(), result.stderr)

    def test_plumb_info_lists_the_providers_and_their_devices(self) -> None:
        text = run(PLUMB, "info", env={"PLUMB_OFI_DOMAIN": "eth1"}).stdout
        self.assertRegex(text, r"\n  tcp\S* on docker0 eth0 eth1 inner")
        self.assertRegex(text, r"\nFirst choice: tcp\S* on eth1\n")


if __name__ == "__main__":
    enter_cluster("2,2")
    unittest.main()
