# Accounts belong to the server, so their names hold the zone's.
zone: club
admin: Root
scenarios:
  the token follows logins, passwords and revocations:
    steps:
      - {connect: ada}
      - {call: ada.login, args: [$zone], as: guest}
      - {call: ada.logout}
      - call: ada.register
        args: [$zone, Ada$(zone), password]
        options: {guestToken: $ada.guestToken}
        gives: {role: user, key: $guest.key, ...}
        as: user
      - {keep: ada.token, as: first}
      - {expect: {ada.user: $user, ada.guestToken: null}}
      - {call: ada.logout}
      - {expect: {ada.token: null}}
      - {call: ada.login, args: [$zone, ""], options: {token: $first}, gives: {key: $user.key, ...}}
      - {expect: {ada.token: $first}}
      - {call: ada.changePassword, args: [password, new password], as: second, gives: {$not: $first}}
      - {call: ada.revokeToken, options: {token: $first}}
      - {call: ada.close}
      - {expect: {ada.token: $second}}
      - {connect: again}
      - {call: again.login, args: [$zone, ""], options: {token: $second}}
      - {call: again.revokeToken, gives: null}
      - {expect: {again.token: null}}
      - {connect: late}
      - {call: late.login, args: [$zone, ""], options: {token: $second}, refused: badToken}

  variables of any name are mirrored in every shared room:
    steps:
      - {enter: ada}
      - {enter: bob, as: hall}
      - {call: ada.createRoom, args: [Den]}
      - {call: ada.joinRoom, args: [Den], options: {leave: false}, as: den}
      - {call: bob.joinRoom, args: [Den], options: {leave: false}, as: bobs}
      - {listen: hall.on, args: [userVariables], read: bobs.users, as: seen}
      - {listen: bobs.on, args: [objectMessage], as: objects}
      - {call: ada.setUserVariables, args: [{__proto__: {isOdd: true}, hat: [1, null], mood: calm}]}
      - {call: ada.setUserVariables, args: [{mood: null}]}
      - {call: den.setRoomVariables, args: [{topic: Foxes, level: 0}], options: {isPrivate: true}}
      - {call: ada.setRoomVariables, args: [{topic: null}], options: {room: $den}}
      - {call: den.objectMessage, args: [null], options: {to: [Bob]}}
      - {until: {objects: [{object: null, ...}]}}
      - expect:
          ada.variables: &odd {__proto__: {isOdd: true}, hat: [1, null]}
          seen.*.$(ada.user.id).variables: [{mood: calm, ...}, *odd]
          den.me.variables: *odd
          hall.users.*.variables: [*odd, {}]
          bob.variables: {}
          hall.variables: {map: harbour}
          bobs.variables: {level: 0}
      - {call: bob.findRooms, args: [{level: 0}], gives: {rooms: [{name: Den, variables: {level: 0}, ...}], next: null}}
      - {call: ada.logout}
      - {expect: {ada.variables: {}}}

  a game is created, listed and joined:
    steps:
      - {enter: ada}
      - {enter: bob}
      - {listen: bob.on, args: [gamesChanged], as: lists}
      - {call: bob.getGames, args: [race], options: {watch: true}, gives: []}
      - {call: ada.createGame, args: [race], as: hidden}
      - {expect: {ada.room: $hidden, hidden.code: {$not: null}}}
      - {call: ada.createGame, args: [race], options: {isListed: true, displayName: Sam}, as: room}
      - {until: {lists.-1.games.*.id: [$room.id]}}
      - {call: bob.getGames, args: [race], gives: [{isOpen: true, players: [{isBot: false, ...}], ...}]}
      - {call: bob.joinRoom, args: [$room.id]}
      - {until: {room.users.*.displayName: [Sam, Bob]}}

  an owner invites, locks and kicks:
    steps:
      - {enter: ada}
      - {enter: bob}
      - {call: ada.createRoom, args: [Den], options: {password: secret, extension: race}, gives: {codeVersion: {$not: null}, ...}}
      - {call: ada.joinRoom, args: [Den], options: {password: secret}, as: den}
      - {call: den.changeRoom, options: {isLocked: true, maxUsers: 3}, gives: {isLocked: true, ...}}
      - {expect: {den.isLocked: true, den.maxUsers: 3, den.ownerId: $ada.user.id}}
      - {call: den.invite, args: [Bob], as: invitation}
      - {call: bob.answerInvitation, args: [$invitation.id, false], gives: null}
      - {call: den.invite, args: [Bob], as: invitation}
      - {call: bob.answerInvitation, args: [$invitation.id, true], as: bobs}
      - {expect: {bob.room: $bobs, bobs.id: $den.id}}
      - {listen: bobs.on, args: [roomLeft], as: farewells}
      - {call: den.kickFromRoom, args: [Bob]}
      - {until: {farewells: [{reason: kicked}]}}

  a guest registers without logging in again:
    steps:
      - {connect: ada}
      - {call: ada.login, args: [$zone, Ada$(zone)], as: guest}
      - {call: ada.registerGuest, args: [password], gives: {role: user, key: $guest.key, ...}, as: user}
      - {expect: {ada.user: $user, ada.guestToken: null}}
      - {connect: again}
      - {call: again.login, args: [$zone, Ada$(zone)], options: {token: $ada.token}, gives: {key: $guest.key, ...}}

  profiles, friends, ratings, roles and moderation:
    steps:
      - {connect: ada}
      - {connect: bob}
      - {connect: root}
      - {call: ada.register, args: [$zone, Ada$(zone), password], as: a}
      - {call: bob.register, args: [$zone, Bob$(zone), password], as: b}
      - {call: ada.setProfile, args: [&profile {motto: Onward, email: ada@example.invalid}], gives: *profile}
      - {call: bob.finger, options: {name: $a.name}, gives: {profile: {motto: Onward}, ...}}
      - {call: ada.addFriend, args: [$b.name]}
      - {call: bob.getFriends, gives: {requests: [{key: $a.key, name: $a.name}], ...}}
      - {call: bob.answerFriendRequest, args: [$a.name, true]}
      - {call: bob.setFriendVariables, args: [{x: 1}]}
      - {call: ada.getFriends, gives: {friends: [{key: $b.key, name: $b.name, isOnline: true, variables: {x: 1}}], ...}}
      - {call: ada.removeFriend, args: [$b.name]}
      - {call: ada.setBlocked, args: [$b.name]}
      - {call: ada.getFriends, gives: {friends: [], blocked: [{name: $b.name, ...}], ...}}
      - {call: ada.setBlocked, args: [$b.name], options: {isBlocked: false}}

      - {listen: ada.on, args: [queueLeft], as: queues}
      - {listen: ada.on, args: [ratingChanged], as: ratings}
      - {call: ada.enterQueue, args: [race]}
      - {call: ada.leaveQueue}
      - {until: {queues.*.reason: [left]}}
      - {call: ada.quickJoin, args: [race], options: {where: {laps: 3}}, as: room}
      - {call: bob.quickJoin, args: [race], as: bobs}
      - {expect: {ada.room: $room, bobs.variables: {laps: 3}}}
      - {call: room.call, args: [win]}
      - {until: {ratings.*.rating: [1016]}}
      - {call: ada.getRating, options: {name: $b.name}, gives: {rating: 984, ...}}
      - {call: ada.getLeaderboard, options: {limit: 1}, as: page, gives: {entries: [{rank: 1, name: $a.name, ...}], ...}}
      - {call: ada.getLeaderboard, options: {after: $page.next}, gives: {entries: [{rank: 2, name: $b.name, ...}], ...}}
      - {call: ada.getScores, options: {select: around}, gives: {me: {rank: 1, key: $a.key, name: $a.name, score: 12.5}, ...}}

      - {listen: bob.on, args: [announcement], as: announcements}
      - {call: root.login, args: [$zone, Root], options: {password: password}}
      - {call: root.setRole, args: [$a.name, moderator]}
      - {until: {ada.user.role: moderator, room.me.role: moderator, bobs.users.*.role: [moderator, user]}}
      - {call: room.announce, args: [Hush]}
      - {until: {announcements.*.text: [Hush]}}
      - {call: ada.mute, args: [$b.name], options: {reason: Loud, seconds: 60}, as: mute}
      - {call: ada.getSanctions, gives: {sanctions: [$mute], next: null}}
      - {call: ada.liftSanction, args: [$mute.id]}
      - {call: ada.kick, args: [$b.name], options: {reason: Out}}
      - {until: {bob.closeReason.code: kicked}}
      - {call: ada.ban, args: [$b.name], gives: {kind: ban, until: null, ...}}

  a party queues together, and a created game is listed:
    only: [websocket]
    steps:
      - {connect: ada}
      - {connect: bob}
      - {call: ada.login, args: [$zone, Ada], as: a}
      - {call: bob.login, args: [$zone, Bob], as: b}
      - {call: ada.inviteToParty, args: [Bob], as: party, gives: {invited: [{key: $b.key, name: Bob}], ...}}
      - {call: bob.answerPartyInvitation, args: [$party.id, true], gives: {leaderKey: $a.key, invited: [], ...}}
      - {listen: bob.on, args: [queueLeft], as: queues}
      - {call: ada.enterQueue, args: [race]}
      - {until: {queues.*.reason: [matched]}}
      - {call: bob.getQueue, gives: null}
      - {call: ada.kickFromParty, args: [Bob]}
      - {call: bob.getParty, gives: null}
      - {call: ada.leaveParty}
      - {call: ada.createGame, args: [race], options: {isListed: true, where: {laps: 3}}, as: room}
      - {expect: {ada.room: $room}}
      - {call: bob.getGames, args: [race], gives: [{where: {laps: 3}, ...}, {players: [{name: Bob, isBot: false}], ...}]}

  what changed meanwhile comes with a resume and with a reset:
    steps:
      - {connect: ada, via: proxy}
      - {call: ada.register, args: [$zone, Ada$(zone), password], as: user}
      - {keep: ada.token, as: token}
      - {enter: bob}
      - {connect: root}
      - {call: root.login, args: [$zone, Root], options: {password: password}}
      - {call: bob.createRoom, args: [Den]}
      - {call: bob.joinRoom, args: [Den], as: den}
      - {call: den.setRoomVariables, args: [{old: 1}]}
      - {call: ada.joinRoom, args: [Den], as: room}
      - {listen: ada.on, args: [reset], as: resets}
      - {proxy: block}
      - {until: {ada.status: reconnecting}}
      - {call: den.setRoomVariables, args: [{old: null, new: 2}]}
      - {call: den.changeRoom, options: {isLocked: true, maxUsers: 7}}
      - {call: bob.setUserVariables, args: [{hat: blue}]}
      - {proxy: unblock}
      - {until: {room.users.$(bob.user.id).variables: {hat: blue}}}
      - {expect: {resets: [], room.variables: {new: 2}, room.isLocked: true, room.maxUsers: 7}}

      # The server takes this request, but Ada does not hear of it.
      - {proxy: lose, args: [toClient]}
      - {start: ada.setUserVariables, args: [{hat: red}], as: setting}
      - {until: {den.users.$(user.id).variables: {hat: red}}}
      - {proxy: block}
      - {until: {ada.status: reconnecting}}
      - {call: den.setRoomVariables, args: [{new: null, newer: 3}]}
      - {call: den.changeRoom, options: {isLocked: false, maxUsers: 8}}
      - {call: bob.setUserVariables, args: [{hat: green}]}
      - {call: root.setRole, args: [$user.name, moderator]}
      - {call: bob.call, args: [flood, [$user.name]]}
      - {proxy: unblock}
      - {finish: setting, refused: outcomeUnknown}
      - {until: {resets: [null]}}
      - {expect: {ada.room: $room, ada.token: $token, ada.user.role: moderator, room.me.role: moderator}}
      - {expect: {room.variables: {newer: 3}, room.isLocked: false, room.maxUsers: 8, ada.variables: {hat: red}}}
      - {expect: {room.users.$(bob.user.id).variables: {hat: green}}}
