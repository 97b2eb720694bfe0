zones:
  tictactoe:
    title: Tic-tac-toe
    description: Three in a row, against whoever comes next.
    extensions:
      lobby:
        use: tictactoe.py:Lobby
