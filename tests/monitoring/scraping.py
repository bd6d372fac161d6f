from prometheus_client import generate_latest
from prometheus_client.parser import text_string_to_metric_families


def scrape(registry, name):
    """One metric's values through the text format, by its labels other than federation and member."""
    families = text_string_to_metric_families(generate_latest(registry).decode())
    return {
        ",".join(
            value
            for label, value in sorted(sample.labels.items(), reverse=True)
            if label not in ("federation", "member")
        ): sample.value
        for family in families
        for sample in family.samples
        if sample.name == f"fedkg_{name}"
    }
