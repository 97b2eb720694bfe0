# Ada goes through the proxy. Bob, who is direct, is the witness.
zone: archive
scenarios:
  missed messages come once and in order through drop after drop:
    steps:
      - {enter: ada, via: proxy, as: room}
      - {enter: bob, as: witness}
      - {listen: room.onMessage, args: [entered], as: entered}
      - {listen: ada.on, args: [statusChanged], as: statuses}
      - {listen: ada.on, args: [reset], as: resets}
      - {call: ada.request, args: [ping]}
      - {proxy: lose, args: [toClient]}
      - {call: witness.call, args: [enter, [a1]]}
      - {proxy: block}
      - {until: {ada.status: reconnecting}}
      # The server learns of a polling client's absence only from a long silence.
      - {until: {witness.users.*.isAway: [true, false]}, except: [polling]}
      - {call: witness.call, args: [enter, [a2]]}
      - {proxy: unblock}
      - {call: room.call, args: [enter, [a3]], gives: 3}
      - {until: {witness.users.*.isAway: [false, false]}}
      # The last message before this drop is one that would show if it came twice.
      - {listen: ada.on, args: [publicMessage], as: chat}
      - {call: witness.publicMessage, args: [once]}
      - {until: {chat.*.text: [once]}}
      - {proxy: lose, args: [toClient]}
      - {call: witness.call, args: [enter, [b1]]}
      - {proxy: block}
      - {until: {ada.status: reconnecting}}
      - {call: witness.call, args: [enter, [b2]]}
      - {proxy: unblock}
      - {call: room.call, args: [enter, [b3]], gives: 6}
      - expect:
          entered: &all [a1, a2, a3, b1, b2, b3]
          room.state.entries: *all
          statuses: [reconnecting, connected, reconnecting, connected]
          chat.*.text: [once]
          resets: []
          ada.room: $room

  a drop in mid call applies it once whichever half was lost:
    steps:
      - {enter: ada, via: proxy, as: room}
      - {enter: bob, as: witness}
      - {call: room.call, args: [enter, [first]]}
      - {proxy: lose, args: [toClient]}
      - {start: room.call, args: [enter, [answer lost]], as: answerLost}
      - {until: {witness.state.entries: [first, answer lost]}}
      - {proxy: lose, args: [toClient, toServer]}
      - {start: room.call, args: [enter, [request lost]], as: requestLost}
      - {proxy: block}
      - {until: {ada.status: reconnecting}}
      # The answer to the first resume is lost too.
      - {proxy: cutAt, args: [lastRequest]}
      - {proxy: unblock}
      - {finish: answerLost, gives: 2}
      - {finish: requestLost, gives: 3}
      - {call: room.call, args: [enter, [last]], gives: 4}
      - {expect: {room.state.entries: [first, answer lost, request lost, last]}}

  a send that has arrived is not repeated:
    # Polling holds a request back until the one before it has a response.
    except: [polling]
    steps:
      - {enter: ada, via: proxy, as: room}
      - {enter: bob, as: witness}
      - {proxy: lose, args: [toClient]}
      - {start: room.call, args: [enter, [called]], as: called}
      - {call: room.send, args: [enter, [sent]]}
      - {until: {witness.state.entries: [called, sent]}}
      - {proxy: cut}
      - {finish: called, gives: 1}
      - {call: room.call, args: [enter, [last]], gives: 3}

  a call that is still running is not sent again:
    # Polling would not notice the cut.
    except: [polling]
    steps:
      - {enter: ada, via: proxy}
      - {listen: ada.onMessage, args: [stalling], as: stalls}
      - {start: ada.call, args: [stall, [1]], as: running}
      - {until: {stalls: [null]}}
      - {proxy: cut}
      - {finish: running, gives: null}
      - {expect: {stalls: [null]}}

  a silent connection is replaced and a quiet one is kept:
    steps:
      - {enter: bob, options: {heartbeatInterval: 1.5}, as: witness}
      - {listen: bob.on, args: [statusChanged], as: statuses}
      - {enter: ada, via: proxy, options: {heartbeatInterval: 2, connectTimeout: 4}}
      - {call: ada.joinRoom, args: [Porch]}
      - {proxy: blackHole}
      - {call: ada.call, args: [add, [1, 1]], gives: 2}
      - {call: witness.call, args: [enter, [still here]], gives: 1}
      - {expect: {statuses: []}}
      - {proxy: cut}

  the queue is bounded and keeps its order:
    steps:
      - {enter: ada, via: proxy, options: {maxQueuedRequests: 3}, as: room}
      - {listen: ada.on, args: [error], as: errors}
      - {proxy: block}
      - {until: {ada.status: reconnecting}}
      - {start: room.call, args: [enter, [one]], as: first}
      - {call: room.send, args: [enter, [two]]}
      - {start: room.call, args: [enter, [three]], as: third}
      - {call: room.call, args: [enter, [four]], refused: busy}
      - {call: room.send, args: [enter, [five]], refused: busy, orHeard: errors}
      - {proxy: unblock}
      - {finish: first, gives: 1}
      - {finish: third, gives: 3}
      - {call: room.call, args: [enter, [six]], gives: 4}
      - {expect: {room.state.entries: [one, two, three, six]}}

  an overflow resets the same room and renews watches:
    steps:
      - {enter: ada, via: proxy, as: room}
      - {enter: bob, as: witness}
      - {call: ada.getRoomList, options: {group: dens, watch: true}}
      - {call: ada.getRoomList, options: {group: nests, watch: true}}
      - {call: ada.getRoomList, options: {group: nests, watch: false}}
      - {listen: room.onState, args: [/you], as: names}
      - {listen: ada.on, args: [roomJoined], as: joins}
      - {listen: ada.on, args: [reset], read: ada.status, as: resets}
      - {listen: room.on, args: [reset], read: room.users, as: members}
      - {listen: ada.on, args: [roomListChanged], as: changes}
      - {listen: ada.on, args: [privateMessage], as: whispers}
      - {listen: room.onMessage, args: [entered], as: entered}
      - {proxy: lose, args: [toClient]}
      - {start: room.call, args: [enter, [in flight]], as: inFlight}
      - {until: {witness.state.entries: [in flight]}}
      - {proxy: block}
      - {until: {ada.status: reconnecting}}
      - {call: bob.call, args: [flood, [Ada]]}
      - {call: bob.privateMessage, args: [Ada, psst]}
      - {call: witness.leave}
      - {start: room.call, args: [enter, [queued]], as: queued}
      - {proxy: cutAt, args: [lastRequest]}
      - {proxy: unblock}
      - {finish: inFlight, refused: outcomeUnknown}
      - {finish: queued, gives: 2}
      - {expect: {resets: [connected], members.*.*.name: [[Ada]], ada.room: $room, joins: [], names: [Ada]}}
      - {expect: {room.state.entries: [in flight, queued]}}
      - {call: ada.getRoomList}
      - {call: bob.createRoom, args: [Nest], options: {group: nests}}
      - {call: bob.createRoom, args: [Den], options: {group: dens}}
      - {until: {changes.*.added.*.name: [[Den]]}}
      # Counting has started afresh at both ends.
      - {proxy: block}
      - {until: {ada.status: reconnecting}}
      - {proxy: unblock}
      - {call: room.call, args: [enter, [later]]}
      - {expect: {resets: [connected], entered: [queued, later], changes.*.added.*.name: [[Den]]}}
      - {expect: {whispers.*.text: [psst]}}

  a client stops trying after its time, when closed, or without a login:
    steps:
      - {enter: ada, via: proxy, options: {reconnectTimeout: 0.5}, as: room}
      - {enter: bob, via: proxy}
      - {enter: cy, via: proxy}
      - {call: cy.logout}
      - {listen: cy.on, args: [statusChanged], as: statuses}
      - {proxy: block}
      - {until: {bob.status: reconnecting}}
      - {start: bob.call, args: [enter, [never]], as: queued}
      - {call: bob.close}
      - {finish: queued, refused: connectionClosed}
      - {call: room.call, args: [enter, [never]], refused: connectionClosed}
      - {expect: {ada.closeReason.code: reconnectTimeout, room.joined: false, bob.status: closed, bob.closeReason: null}}
      - {until: {statuses: [closed]}}
      - {expect: {cy.closeReason.code: connectionLost}, except: [polling]}
      - {expect: {cy.closeReason.code: pollingFailed}, only: [polling]}

  a durable room rides out a stop and a crash, and the others are left:
    steps:
      - {enter: ada, as: room}
      - {connect: bob}
      - {call: bob.login, args: [$zone, Bob]}
      - {enter: cy, options: {reconnect: false}, as: cys}
      - {keep: ada.user, as: user}
      - {call: ada.joinRoom, args: [Porch], options: {leave: false}, as: porch}
      - {listen: porch.on, args: [roomLeft], as: farewells}
      - {call: room.call, args: [enter, [before]]}
      - {listen: cy.onMessage, args: [stalling], as: stalls}
      - {start: cy.call, args: [stall, [600]], as: pending}
      - {until: {stalls: [null]}}
      - {server: kill}
      - {finish: pending, refused: connectionClosed}
      - {expect: {cy.status: closed, cy.rooms: {}, cys.joined: false}}
      - {until: {ada.status: reconnecting}}
      - {start: room.call, args: [enter, [crashed]], as: queued}
      - {server: start}
      - {finish: queued, gives: 2}
      - {expect: {ada.user: $user, ada.rooms.*: [$room], farewells: [{reason: reset}], room.me.name: Ada}}
      - {until: {bob.closeReason.code: noSession}}
      - {server: stop}
      - {until: {ada.status: reconnecting}}
      - {start: room.call, args: [enter, [stopped]], as: queued}
      - {server: start}
      - {finish: queued, gives: 3}
      - {expect: {room.state.entries: [before, crashed, stopped]}}

  a frozen server is given up, or waited for:
    steps:
      - {enter: ada, options: {heartbeatInterval: 1.5}, as: room}
      - {enter: bob, options: {heartbeatInterval: 1.5, reconnect: false}}
      - {server: freeze}
      - {start: room.call, args: [enter, [once]], as: pending}
      - {call: bob.call, args: [add, [1, 1]], refused: connectionClosed}
      - {until: {ada.status: reconnecting, bob.closeReason.code: connectionLost}}
      - {server: thaw}
      - {finish: pending, gives: 1}
      - {call: room.call, args: [enter, [more]], gives: 2}

  a WebSocket that opens and swallows frames gives way to polling:
    only: [auto]
    steps:
      - {enter: ada, via: proxy, options: {connectTimeout: 1}, as: room}
      - {expect: {ada.transport: websocket}}
      # The server hears the greeting, and its answer is lost.
      - {proxy: swallowFrames, args: [toClient]}
      - {proxy: block}
      - {until: {ada.status: reconnecting}}
      - {start: room.call, args: [enter, [once]], as: entered}
      - {proxy: unblock}
      - {enter: bob, via: proxy, options: {connectTimeout: 1}}
      - {finish: entered, gives: 1}
      - {proxy: swallowFrames, args: [toClient, toServer]}
      - {enter: cy, via: proxy, options: {connectTimeout: 1}}
      - {expect: {ada.transport: polling, bob.transport: polling, cy.transport: polling, room.state.entries: [once]}}
