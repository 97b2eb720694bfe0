// Without arguments, it is the conformance suite's driver. With the URLs of games/server.yaml and of the demo, it runs the checks.
Reynard.GameLoop.Run(args.Length == 0 ? Driver.RunAsync : () => Checks.RunAsync(args[0], args[1]));
// After a return from here, Mono 6.8 now and then waits up to a minute for an idle thread of its own pool.
System.Environment.Exit(System.Environment.ExitCode);
