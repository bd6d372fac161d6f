import sys
from pathlib import Path

from fedkg.monitoring.dashboard.layout import dashboard_json

Path(sys.argv[1]).write_text(dashboard_json())
