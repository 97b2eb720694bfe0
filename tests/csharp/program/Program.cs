// Without arguments, it is the conformance suite's driver. With the URLs of games/server.yaml and of the demo, it runs the checks.
Reynard.GameLoop.Run(args.Length == 0 ? Driver.RunAsync : () => Checks.RunAsync(args[0], args[1]));
