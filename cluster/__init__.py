"""Reading a live cluster. It gathers facts; `eyewall.changes` judges them."""
