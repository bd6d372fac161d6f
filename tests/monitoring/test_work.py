from fedkg.monitoring.work import WorkMetrics


def test_the_operator_adds_up_what_its_jobs_report():
    operator = WorkMetrics()
    for seconds in (2, 40):
        job = WorkMetrics()
        job.durations.labels("train").observe(seconds)
        operator.add(job.totals())
    operator.add([1.0])
    name, train = "fedkg_task_duration_seconds", {"task": "train"}
    assert operator.get_sample_value(f"{name}_sum", train) == 42
    assert operator.get_sample_value(f"{name}_bucket", train | {"le": "2.5"}) == 1
    assert operator.get_sample_value(f"{name}_count", {"task": "score"}) == 0
