name: platform
description: A program of your own that declares the network
runtime: python
