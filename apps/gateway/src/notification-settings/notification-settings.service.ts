import {
  PERSONAL_EVENTS,
  ROUTES,
  validationError,
  type Caller,
  type NotificationSettings,
  type NotificationSettingsPatch,
  type User,
} from '@crowsnest/contracts';
import { UnavailableError } from '@crowsnest/utils';
import { Injectable } from '@nestjs/common';
import { UsersService } from '../accounts/users.service';
import { BackendApi } from '../proxy/backend-api';

/** The choice is stored on the user, so its event also gives the notifier the user's address. */
@Injectable()
export class NotificationSettingsService {
  constructor(
    private readonly users: UsersService,
    private readonly backends: BackendApi,
  ) {}

  async get(caller: Caller): Promise<NotificationSettings> {
    return this.present(await this.users.get(caller.login), caller);
  }

  /** Mail can always be turned off, even while the notifier is down. */
  async update({ mailOn }: NotificationSettingsPatch, caller: Caller): Promise<NotificationSettings> {
    const before = await this.users.get(caller.login);
    const problem = mailOn.some((event) => !before.mailOn?.includes(event)) && (await this.findProblem(before, caller));
    if (problem) throw validationError([{ field: 'mailOn', message: `cannot be turned on. ${problem}` }]);
    const chosen = PERSONAL_EVENTS.filter((event) => mailOn.includes(event));
    const after = await this.users.change(caller.login, caller, (user) => ({
      ...user,
      mailOn: chosen,
    }));
    return this.present(after, caller);
  }

  private async present(user: User, caller: Caller): Promise<NotificationSettings> {
    const problem = await this.findProblem(user, caller).catch((error: unknown) => {
      if (error instanceof UnavailableError) return 'The notifier does not answer, so mail is delayed';
      throw error;
    });
    return { mailOn: user.mailOn ?? [], email: user.email ?? null, problem };
  }

  private async findProblem({ email }: User, caller: Caller): Promise<string | null> {
    // In a cluster, only the notifier needs the setting.
    const { isConfigured } = await this.backends.get(ROUTES.getMailStatus, {}, caller);
    if (!isConfigured) return 'The server cannot send mail until an admin sets CROWSNEST_SMTP_URL';
    return email ? null : 'Your account has no e-mail address';
  }
}
