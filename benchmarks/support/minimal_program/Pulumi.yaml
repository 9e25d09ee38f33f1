name: minimal
description: The baseline, with no model
runtime: python
