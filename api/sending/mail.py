"""Plain-text mail by SMTP, with a report attached."""

import ipaddress
import smtplib
from contextlib import closing, suppress
from email.message import EmailMessage
from email.policy import SMTP
from email.utils import formatdate

from api.sending.target import TIMEOUT_S, Rejected, Target, Undelivered


def one_line(text: str) -> str:
    return " ".join("".join(character if character.isprintable() else " " for character in text).split())


def _as_header(text: str) -> str:
    """The email package decodes whatever looks like an encoded word, line breaks and all."""
    return one_line(text).replace("=?", "= ?")


def send_mail(
    target: Target,
    key: str,
    subject: str,
    text: str,
    *,
    simulated: bool,
    attachment: tuple[str, bytes] | None = None,
) -> str | None:
    """Gives a warning if only some recipients were taken."""
    mail = EmailMessage(SMTP.clone(cte_type="7bit"))
    label = "[Simulated] " if simulated and "simulated" not in subject.lower() else ""
    mail["Subject"] = _as_header(label + subject)
    mail["From"], mail["To"] = target.sender, ", ".join(target.to)
    mail["Date"], mail["Auto-Submitted"] = formatdate(), "auto-generated"
    mail["Message-ID"] = f"<{key}@{target.sender.rpartition('@')[2]}>"
    mail.set_content(f"This building's data is simulated.\n\n{text}" if simulated else text)
    if attachment:
        name, html = attachment
        mail.add_attachment(html, "text", "html", filename=_as_header(name), params={"charset": "utf-8"})
    try:
        refused = _hand_over(target, mail)
    except smtplib.SMTPAuthenticationError:
        raise Undelivered(f"{target.address} refused the user name or password; check them.") from None
    except smtplib.SMTPNotSupportedError:
        raise Undelivered(f"{target.address} takes no sign-in; leave out the user name.") from None
    except smtplib.SMTPRecipientsRefused:
        raise Undelivered(
            f"{target.address} refused every recipient; check them, and that it may relay."
        ) from None
    except smtplib.SMTPResponseException as error:
        about_mail = isinstance(error, smtplib.SMTPDataError) or error.smtp_code == 552
        raise (Rejected if about_mail and error.smtp_code >= 500 else Undelivered)(
            f"{target.address} answered {error.smtp_code}; check the sender, the user and the server's log."
        ) from None
    except OSError as error:
        raise target.unreachable(error) from None
    return f"{target.address} refused {', '.join(refused)}; check the address." if refused else None


def _hand_over(target: Target, mail: EmailMessage) -> list[str]:
    is_tls = target.parts.scheme == "smtps"
    server = (
        smtplib.SMTP_SSL(target.host, target.port, timeout=TIMEOUT_S, context=target.tls_context())
        if is_tls
        else smtplib.SMTP(target.host, target.port, timeout=TIMEOUT_S)
    )
    with closing(server):
        server.ehlo()
        if not is_tls and server.has_extn("starttls"):
            server.starttls(context=target.tls_context())
        elif not is_tls:
            _check_plain(target, server)
        if target.username:
            server.login(target.username, target.password or "")
        refused = server.send_message(mail, target.sender, list(target.to))
        # The mail is taken, so a failure to say goodbye must not send it again.
        with suppress(OSError):
            server.quit()
    return list(refused)


def _check_plain(target: Target, server: smtplib.SMTP) -> None:
    if target.username:
        raise Undelivered(
            f"{target.address} offers no TLS, and no password is sent without it; use another port."
        )
    is_local = server.sock and ipaddress.ip_address(server.sock.getpeername()[0]).is_loopback
    if not (is_local or target.unencrypted):
        raise Undelivered(
            f"{target.address} offers no TLS; use another port, or allow it with `unencrypted`."
        )
