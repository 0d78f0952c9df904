package cli

import "github.com/spf13/cobra"

type showResult struct {
	Architecture []int `json:"architecture"`
	Layers       int   `json:"layers"`
	Neurons      int   `json:"neurons"`
	Weights      int   `json:"weights"`
	Parameters   int   `json:"parameters"`
}

func (a *app) showCommand() *cobra.Command {
	var models modelFlags
	cmd := &cobra.Command{
		Use:     "show MODEL",
		Short:   "Describe a model",
		Example: "  plica show pump.json",
		Args:    arguments("MODEL"),
		RunE: func(_ *cobra.Command, args []string) error {
			model, err := models.load(args[0])
			if err != nil {
				return err
			}
			net := model.Network()
			r := showResult{net.Architecture(), net.Depth(), net.Neurons(), net.Weights(), net.Parameters()}
			return a.report(r, func() {
				a.printf("architecture %v: L = %d, N = %d, M = %d, %d parameters\n", r.Architecture, r.Layers, r.Neurons, r.Weights, r.Parameters)
			})
		},
	}
	models.register(cmd)
	return cmd
}
