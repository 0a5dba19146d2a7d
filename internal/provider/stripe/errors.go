package stripe

import (
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/stripe/stripe-go/v85"

	"ordersaga/internal/domain/call"
	"ordersaga/internal/domain/message"
	"ordersaga/internal/provider/outbound"
)

// accountTrouble has the codes of a 400 that is about the shop's account or keys. It says nothing of the
// order, and would decline every customer alike.
var accountTrouble = []stripe.ErrorCode{
	"account_invalid", "api_key_expired", "livemode_mismatch", "not_allowed_on_standard_account",
	"platform_account_required", "platform_api_key_expired", "secret_key_required", "testmode_charges_only", "tls_version_unsupported",
}

// disputeTrouble has the codes and failure reasons which mean that the customer's bank has the money.
var disputeTrouble = []string{"charge_disputed", "refund_disputed_payment", "charge_for_pending_refund_disputed"}

func aboutTheAccount(failure *stripe.Error) bool {
	// Some of these errors have no code. Those about an order name the parameter at fault.
	uncoded := failure.Code == "" && failure.Param == "" && strings.Contains(strings.ToLower(failure.Msg), "your account")
	return uncoded || slices.Contains(accountTrouble, failure.Code)
}

// rejection returns the error if Stripe has turned the request itself down, and would again.
// Anything about the account, the key or the moment is no rejection.
func rejection(err error) *stripe.Error {
	failure, answered := errors.AsType[*stripe.Error](err)
	switch {
	case !answered, aboutTheAccount(failure):
	case failure.Code == stripe.ErrorCodePaymentIntentUnexpectedState, failure.Code == stripe.ErrorCodeRateLimit:
	case failure.HTTPStatusCode != http.StatusBadRequest && failure.HTTPStatusCode != http.StatusPaymentRequired:
	case failure.Type == stripe.ErrorTypeCard, failure.Type == stripe.ErrorTypeInvalidRequest:
		return failure
	}
	return nil
}

// replayed reports an error that Stripe has stored, and will repeat for as long as it keeps the key.
func replayed(err error) bool {
	failure, answered := errors.AsType[*stripe.Error](err)
	return answered && headerOf(failure).Get("Idempotent-Replayed") == "true"
}

// withKey sends a request under its idempotency key. If that only replays an old error about the account,
// which had no effect and may be mended by now, it sends the request again under a new key. So it does if an
// earlier release used the key with other parameters.
func withKey[T any](key string, send func(stripe.Params) (T, error)) (T, error) {
	result, err := send(stripe.Params{IdempotencyKey: &key})
	failure, answered := errors.AsType[*stripe.Error](err)
	otherParameters := answered && failure.Type == stripe.ErrorTypeIdempotency && failure.HTTPStatusCode == http.StatusBadRequest
	if otherParameters || replayed(err) && aboutTheAccount(failure) {
		return send(stripe.Params{IdempotencyKey: new(stripe.NewIdempotencyKey())})
	}
	return result, err
}

func refused(detail string) call.Outcome { return call.Outcome{Status: call.Refused, Detail: detail} }

// refusedRefund tells a dispute from the other causes, after which the customer is owed the money.
func refusedRefund(code, detail string) call.Outcome {
	outcome := refused(detail)
	if slices.Contains(disputeTrouble, code) {
		outcome.Reason = message.Disputed
	}
	return outcome
}

func unknown(err error) call.Outcome {
	failure, answered := errors.AsType[*stripe.Error](err)
	if !answered {
		return outbound.Unanswered(err)
	}
	said := failure.Msg
	if failure.HTTPStatusCode == http.StatusUnauthorized || failure.HTTPStatusCode == http.StatusForbidden {
		said = "the secret key is wrong, or lacks a permission" // Stripe's own sentence quotes part of the key.
	}
	return call.Outcome{
		Status: call.Unknown, Detail: fmt.Sprintf("Stripe answered %d: %s", failure.HTTPStatusCode, said),
		RetryAfter: outbound.RetryAfter(headerOf(failure)),
		Throttled:  failure.HTTPStatusCode == http.StatusTooManyRequests || failure.Code == stripe.ErrorCodeRateLimit,
	}
}

func headerOf(failure *stripe.Error) http.Header {
	if failure.LastResponse == nil {
		return nil
	}
	return failure.LastResponse.Header
}
