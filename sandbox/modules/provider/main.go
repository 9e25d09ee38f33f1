// Pulumi's Kubernetes provider, for machines that cannot download a release.
package main

import "github.com/pulumi/pulumi-kubernetes/provider/v4/pkg/provider"

// The schema is only needed to generate SDKs and import resources, so it is left empty.
func main() { provider.Serve("kubernetes", "4.25.0", []byte("{}"), nil) }
