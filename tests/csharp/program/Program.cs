Reynard.GameLoop.Run(Driver.RunAsync);
