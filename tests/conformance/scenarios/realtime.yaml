zone: farm
scenarios:
  entities are added, changed and removed:
    steps:
      - {enter: ada, via: proxy, as: room}
      - {call: room.call, args: [place, [{å: {x: -1.5, tag: Dolly}}]]}
      - {until: {room.state.round: 1}}
      - {listen: room.onAdd, args: [/flock/sheep], as: added}
      - {listen: room.onChange, args: [/flock/sheep], as: changed}
      - {listen: room.onRemove, args: [/flock/sheep], as: removed}
      - {listen: ada.on, args: [statusChanged], as: statuses}
      - {call: room.call, args: [place, [{b: {x: 4.04, tag: 7}}]]}
      - {until: {room.state.round: 2}}
      # From here on a plain update would cut the connection, so these are compact.
      - {proxy: cutAt, args: [patch], except: [polling]}
      - {listen: room.on, args: [patch], as: patches}
      - {call: room.call, args: [place, [{å: {x: 0.3}}]]}
      - {until: {room.state.round: 3}}
      - {expect: {patches.*.*.op: [[replace, replace]]}}
      - {call: room.call, args: [place, [{b: {tag: -1125899906842624}}]]}
      - {until: {room.state.round: 4}}
      - {call: room.call, args: [place, [{b: {tag: 1.0e+300}, å: null}]]}
      - {until: {room.state.round: 5}}
      - {call: room.call, args: [place, [{b: {tag: [true, {a: 🦊}]}, __proto__: {x: 999.9}}]]}
      - {until: {room.state.round: 6}}
      # Out of sight.
      - {call: room.call, args: [place, [{b: {x: 5000}}]]}
      - {until: {room.state.round: 7}}
      - expect:
          room.state: {round: 7, flock: {sheep: {__proto__: {x: 999.9, tag: null}}}, dogs: {Ada: {x: 0}}}
          added: [[{x: -1.5, tag: Dolly}, å], [{x: 4, tag: 7}, b], [{x: 999.9, tag: null}, __proto__]]
          changed.0: [{x: 0.3, tag: Dolly}, å, {x: -1.5, tag: Dolly}]
          changed.*.0.tag: [Dolly, -1125899906842624, 1.0e+300, [true, {a: 🦊}]]
          removed: [[{x: 0.3, tag: Dolly}, å], [{x: 4, tag: [true, {a: 🦊}]}, b]]
          statuses: []

  inputs are numbered and acknowledged:
    steps:
      - {enter: ada, as: room}
      - {listen: ada.on, args: [error], as: errors}
      - {until: {room.tickRate: 30, room.lastInput: 0, room.time: {$atLeast: 1700000000}}}
      - {keep: room.time, as: before}
      - {call: room.input, args: [run, {by: 2}], gives: 1}
      - {call: room.input, args: [run, {by: 3}], gives: 2}
      - {until: {room.lastInput: 2}}
      - {expect: {room.state.dogs.Ada.x: 5, room.time: {$not: $before}}}
      # One that changes nothing is acknowledged too.
      - {call: room.input, args: [run, {by: 0}], gives: 3}
      - {until: {room.lastInput: 3}}
      - {call: room.input, args: [run, {by: far}], gives: 4}
      - {until: {errors.*.code: [badRequest]}}
      - {until: {ada.serverTime: {$atLeast: $room.time}, ada.roundTripTime: {$atLeast: 0}}}
      - {call: room.leave}
      - {call: room.input, args: [run, {by: 1}], gives: null}

  entities and inputs go on after a drop and after a reset:
    steps:
      - {enter: ada, via: proxy, as: room}
      - {enter: bob, as: witness}
      - {call: room.call, args: [place, [{still: {x: 1}, moving: {x: 2}, going: {x: 3}}]]}
      - {call: room.input, args: [run, {by: 1}], gives: 1}
      - {until: {room.state.round: 1, room.lastInput: 1}}
      - {listen: room.onAdd, args: [/flock/sheep], as: added}
      - {listen: room.onChange, args: [/flock/sheep], as: changed}
      - {listen: room.onRemove, args: [/flock/sheep], as: removed}
      - {listen: room.on, args: [reset], as: resets}
      - {proxy: lose, args: [toClient]}
      - {call: witness.call, args: [place, [{moving: {x: 2.5}}]]}
      - {until: {witness.state.round: 2}}
      - {proxy: block}
      - {until: {ada.status: reconnecting}}
      - {call: room.input, args: [run, {by: 50}], gives: null}
      - {proxy: unblock}
      - {until: {ada.status: connected, room.state.round: 2}}
      - {call: room.input, args: [run, {by: 1}], gives: 2}
      - {until: {room.lastInput: 2, room.state.dogs.Ada.x: 2, resets: []}}
      - {proxy: block}
      - {until: {ada.status: reconnecting}}
      - {call: witness.call, args: [place, [{moving: {x: 9}, going: null, coming: {x: 4}}]]}
      - {call: bob.call, args: [flood, [Ada]]}
      - {proxy: unblock}
      - {until: {resets: [null], room.state.round: 3, room.lastInput: 0}}
      - {expect: {added.3: [{x: 4, tag: null}, coming], added.4: null, changed.*.0.x: [2.5, 9], removed.*.1: [going]}}
      - {call: room.input, args: [run, {by: 1}], as: number}
      - {until: {room.lastInput: $number, room.state.dogs.Ada.x: 3}}
      - {expect: {room.state.flock: $witness.state.flock}}
