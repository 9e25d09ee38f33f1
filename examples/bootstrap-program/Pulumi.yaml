name: machines
description: From bare machines to a working cluster, in one update
runtime: python
