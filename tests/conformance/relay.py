"""A question to Hubble Relay, as a program to run on a node."""

# Field 5 of ServerStatusResponse is the number of connected nodes. gRPC dials from threads of its own, so it gets a
# process that is wholly inside the cluster's network.
CONNECTED_NODES = """
import sys, grpc
from google.protobuf import empty_pb2, unknown_fields, wrappers_pb2
answer = grpc.insecure_channel(sys.argv[1]).unary_unary("/observer.Observer/ServerStatus")(b"", timeout=120)
fields = unknown_fields.UnknownFieldSet(empty_pb2.Empty.FromString(answer))
print(*(wrappers_pb2.UInt32Value.FromString(field.data).value for field in fields if field.field_number == 5))
"""
