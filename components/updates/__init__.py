"""How an update moves through a live cluster: the steps that it waits for, its pace, and what it must not change."""
