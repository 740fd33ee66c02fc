"""What all stages share: their keys, the cache, workers, and the Prefect task."""
