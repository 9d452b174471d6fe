#pragma once

#include "src/audit/profile/visits.hpp"
#include "src/events/checks.hpp"

namespace plumb::audit {

// Carries out a send or a receive, and adds it to the call that learns of its end. If there are
// `checks`, those move the data.
Ref<CheckedTransfer> timed_send(Visits& visits, Messenger& messenger, Checks* checks,
                                MessageEnd end, Checks::SendKind kind);
Ref<CheckedTransfer> timed_receive(Visits& visits, Messenger& messenger, Checks* checks,
                                   MessageEnd end, ClaimedMessage claimed);

// Counts a send that is about to start, and tells its receiver what that needs to know.
Activity count_send(Visits& visits, const MessageEnd& end);

}  // namespace plumb::audit
