"""Starting, serving and stopping Prefect."""
