// Prints every flag of Cilium's agent or operator as JSON, hidden ones included: flags agent|operator
package main

import (
	"encoding/json"
	"log"
	"os"

	agent "github.com/cilium/cilium/daemon/cmd"
	operator "github.com/cilium/cilium/operator/cmd"
	"github.com/cilium/cilium/pkg/hive"
	"github.com/cilium/hive/cell"
	"github.com/spf13/pflag"
)

type description struct {
	Type       string `json:"type"`
	Default    string `json:"default"`
	Deprecated string `json:"deprecated"`
}

// operator.Operator is a cell up to 1.19, and a function that returns one from 1.20.
func cellOf(value any) cell.Cell {
	if build, ok := value.(func() cell.Cell); ok {
		return build()
	}
	return value.(cell.Cell)
}

func flagsOf(program string) *pflag.FlagSet {
	if program == "operator" {
		return operator.NewOperatorCmd(hive.New(cellOf(operator.Operator))).Flags()
	}
	return agent.NewAgentCmd(func() *hive.Hive { return hive.New(cellOf(agent.Agent)) }).Flags()
}

func main() {
	flags := map[string]description{}
	flagsOf(os.Args[1]).VisitAll(func(flag *pflag.Flag) {
		flags[flag.Name] = description{flag.Value.Type(), flag.DefValue, flag.Deprecated}
	})
	if err := json.NewEncoder(os.Stdout).Encode(flags); err != nil {
		log.Fatal(err)
	}
}
