"""Cilium's ConfigMap: one row for each key in `table.py`, and the data that follows from them in `config_map.py`.

The guard's process reads the table, so nothing here imports pydantic.
"""
