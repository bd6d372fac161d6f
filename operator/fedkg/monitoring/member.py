"""`fedkg member run`, with metrics and structured logs if they are asked for."""

from contextlib import closing

from fedkg.manifest.document import read_document
from fedkg.manifest.federation import Federation
from fedkg.manifest.member import MemberConfig
from fedkg.member.loop import take_part
from fedkg.monitoring.monitor import Monitor
from fedkg.monitoring.runner import MeasuredRunner


def run_monitored(config: MemberConfig, port: int | None, host: str, json_logs: bool) -> None:
    name = read_document(config.federation, Federation).metadata.get("name") or "default"
    monitor = Monitor(str(name), config)
    if json_logs:
        monitor.log_as_json()
    with closing(MeasuredRunner(monitor)) as runner:
        if port:
            monitor.watch_ledger()
            runner.serve(port, host)
        take_part(runner)
    if port:
        monitor.wait_for_last_scrape()
