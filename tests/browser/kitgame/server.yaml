zones:
  club:
    accounts: {allowGuests: false, allowRegistration: false}
  duel:
    accounts: true
    matchmaking:
      games: {ladder: {}, friendly: {allowCreateGame: true}}
    extensions:
      hall: {use: "duel.py:Hall"}
