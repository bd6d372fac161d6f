"""The checks of `fedkg doctor` from within the cluster, but for the graph's. `helm test` runs this."""

import sys

from fedkg.doctor.checks import Doctor
from fedkg.kube.release import read_member_config

if __name__ == "__main__":
    findings = list(Doctor(read_member_config()).check_connections())
    print(*findings, sep="\n")
    sys.exit(not all(each.sound for each in findings))
