# `reynard serve examples/quiz/server.yaml --host 0.0.0.0` lets the phones on your network in.
zones:
  quiz:
    title: Quiz
    description: One screen asks, and everybody answers on their phone.
    scores:
      boards:
        week: {combine: sum, period: weekly}
    matchmaking:
      games:
        quiz:
          allowCreateGame: true
          extension:
            use: quiz.py:Quiz
            settings:
              answerSeconds: 20
              revealSeconds: 4
              rounds: 5
              # The right answer comes first. The game shuffles them.
              questions:
                What is the capital of Australia?: [Canberra, Sydney, Melbourne, Perth]
                Which planet is nearest to the Sun?: [Mercury, Venus, Mars, Earth]
                What is a female fox called?: [A vixen, A doe, A sow, A jenny]
                Which element has the symbol K?: [Potassium, Krypton, Cobalt, Calcium]
                How many sides has a heptagon?: [Seven, Six, Eight, Nine]
                Who wrote Frankenstein?: [Mary Shelley, Bram Stoker, Jane Austen, Jules Verne]
                Which ocean is the largest?: [The Pacific, The Atlantic, The Indian, The Arctic]
                How many hearts has an octopus?: [Three, One, Two, Eight]
                Which river flows through Budapest?: [The Danube, The Rhine, The Elbe, The Vistula]
                Which chess piece can jump over others?: [The knight, The bishop, The rook, The queen]
